package lineage

import (
	"cmp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/jsonpath"
	"github.com/feedgate/feedgate/manifests"
)

// A move is what an expression does with the one value that it is given. Its zero value works on all of it.
type move struct {
	paths   []manifests.Path // that it looks at
	yields  bool             // its result is the value at its one path, or with none the value itself
	shallow bool
	cast    string
	isJSON  bool // it yields PostgreSQL's JSON, and not text
}

var unchanged = move{yields: true}

func along(path manifests.Path, exact bool) move {
	return move{paths: []manifests.Path{path}, yields: exact}
}

// follow takes the hits that a node's operands have made as far into their values as the node goes.
// What is not understood seals them, so that all below is read.
func (w *walker) follow(start int, n *pg.Node) {
	var m move
	if w.cat.project == nil { // a model's columns are compared whole
		m = w.moveOf(n)
	}
	w.move(start, m)
}

func (w *walker) move(start int, m move) {
	for i, end := start, len(w.hits); i < end; i++ {
		h := w.hits[i]
		if h.sealed {
			continue
		}
		h.sealed, h.part.shallow, h.part.cast = !m.yields, m.shallow, m.cast
		w.hits[i] = h
		for j, path := range m.paths {
			next := h
			next.part.steps += stepsOf(path...)
			next.part.isJSON, next.part.anyCase = m.isJSON, w.dialect.DotsLeadIntoValues
			if j == 0 {
				w.hits[i] = next
			} else {
				w.hits = append(w.hits, next)
			}
		}
	}
}

func (w *walker) handOn() {
	for i := range w.hits {
		w.hits[i].passing = true
	}
}

func (w *walker) moveOf(n *pg.Node) move {
	switch e := n.GetNode().(type) {
	case *pg.Node_ColumnRef, *pg.Node_CoalesceExpr, *pg.Node_NamedArgExpr:
		return unchanged
	case *pg.Node_NullTest:
		return move{shallow: true}
	case *pg.Node_TypeCast:
		return castTo(e.TypeCast.TypeName)
	case *pg.Node_AIndirection:
		return w.subscripts(e.AIndirection)
	case *pg.Node_AExpr:
		m, operator := w.moveOfOperator(e.AExpr), lastName(e.AExpr.Name)
		m.isJSON = (operator == "->" || operator == "#>") && !w.dialect.ArrowsTakeJSONPath
		return m
	case *pg.Node_FuncCall:
		return w.moveOfCall(strings.ToLower(lastName(e.FuncCall.Funcname)), e.FuncCall.Args)
	}
	return move{}
}

var keepsJSON = dialect.WordsOf("json jsonb variant object array text varchar string")

func castTo(t *pg.TypeName) move {
	name := strings.ToLower(lastName(t.GetNames()))
	if keepsJSON[name] || len(t.GetArrayBounds()) > 0 {
		return move{yields: keepsJSON[name]}
	}
	return move{cast: name}
}

// constant returns a string, or [manifests.Element] for a whole number. An empty string is one that a log has blanked, so it may be any.
func constant(n *pg.Node) (text string, ok bool) {
	if cast := n.GetTypeCast(); cast != nil { // as the server writes its views
		return constant(cast.Arg)
	}
	c := n.GetAConst()
	if c.GetIval() != nil {
		return manifests.Element, true
	}
	return c.GetSval().GetSval(), c.GetSval().GetSval() != ""
}

func isAnyConstant(n *pg.Node) bool { return cmp.Or(n.GetTypeCast().GetArg(), n).GetAConst() != nil }

func constants(nodes []*pg.Node) (texts []string, ok bool) {
	for _, n := range nodes {
		text, ok := constant(n)
		if !ok {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// constantList reads ARRAY['a', 'b'] or '{a,b}'.
func constantList(n *pg.Node) ([]string, bool) {
	if array := cmp.Or(n.GetAArrayExpr(), n.GetTypeCast().GetArg().GetAArrayExpr()); array != nil {
		return constants(array.Elements)
	}
	if text, ok := constant(n); ok {
		return jsonpath.List(text)
	}
	return nil, false
}

func (w *walker) subscripts(e *pg.A_Indirection) move {
	steps := e.Indirection
	switch {
	case e.Arg.GetParamRef() != nil:
		return move{}
	case steps[0].GetString_() != nil && w.namesTable(e.Arg.GetColumnRef()): // the first is the column
		steps = steps[1:]
	}
	var path manifests.Path
	for _, step := range steps {
		key, ok := step.GetString_().GetSval(), step.GetString_() != nil
		if index := step.GetAIndices(); index != nil && !index.IsSlice {
			key, ok = constant(index.Uidx)
		}
		if !ok { // then the hits may be of the subscript too, which no path leads into
			return move{}
		}
		path = append(path, key)
	}
	return along(path, true)
}

func (w *walker) moveOfOperator(e *pg.A_Expr) move {
	text, isConstant := constant(e.Rexpr)
	list, isList := constantList(e.Rexpr)
	switch operator := lastName(e.Name); {
	case e.Kind == pg.A_Expr_Kind_AEXPR_NULLIF && isAnyConstant(e.Rexpr):
		return unchanged
	case e.Kind != pg.A_Expr_Kind_AEXPR_OP:
	case (operator == "->" || operator == "->>") && isConstant:
		if w.dialect.ArrowsTakeJSONPath && strings.HasPrefix(text, "$") {
			return along(jsonpath.Parse(text))
		}
		return along(manifests.Path{text}, true)
	case (operator == "#>" || operator == "#>>") && isList:
		return along(jsonpath.OfKeys(list), true)
	case (operator == "@?" || operator == "@@") && isConstant:
		path, _ := jsonpath.Parse(text)
		return along(path, false)
	case operator == "@>" && isConstant:
		return move{paths: jsonpath.Leaves[manifests.Path](text)}
	case operator == "?" && isConstant:
		return hasKeys([]string{text})
	case (operator == "?|" || operator == "?&") && isList:
		return hasKeys(list)
	}
	return move{}
}

func hasKeys(keys []string) move {
	m := move{shallow: true}
	for _, key := range keys {
		m.paths = append(m.paths, manifests.Path{key})
	}
	return m
}

var (
	keepsJSONValue = dialect.WordsOf("parse_json try_parse_json to_variant json_unquote json as_object as_array to_varchar as_varchar")
	takesElements  = dialect.WordsOf(`unnest explode explode_outer json_array_elements jsonb_array_elements json_array_elements_text
		jsonb_array_elements_text`)
	looksAtShape = dialect.WordsOf(`json_typeof jsonb_typeof typeof jsonb_array_length json_array_length array_size array_length
		size cardinality`)
	takesKeys    = dialect.WordsOf("json_extract_path jsonb_extract_path json_extract_path_text jsonb_extract_path_text")
	yieldsAtPath = dialect.WordsOf(`json_extract jsonb_extract json_value json_query jsonb_path_query jsonb_path_query_first
		json_extract_scalar json_extract_array json_query_array json_value_array json_extract_string_array get_json_object`)
	looksAtPath = dialect.WordsOf(`jsonb_path_query_array jsonb_path_exists jsonb_path_match json_exists json_type json_length
		json_array_length json_keys json_each json_tree json_table`)
)

// moveOfCall understands a function only if all but its first argument are constants.
func (w *walker) moveOfCall(name string, args []*pg.Node) move {
	if len(args) == 0 {
		return move{}
	}
	texts, ok := constants(args[1:])
	switch {
	case !ok || w.cat.routines[name] != nil:
	case len(texts) == 0:
		return moveOfPlainCall(name)
	case name == "get_path", name == "json_extract_path_text" && w.dialect.Grammar.ColonPaths:
		return along(jsonpath.ParseBare(texts[0]))
	case name == "get":
		return along(texts[:1], true)
	case takesKeys[name]:
		return along(jsonpath.OfKeys(texts), true)
	case name == "json_contains_path":
		return atPaths(texts[1:], false)
	case name == "json_extract", name == "jsonb_extract":
		return atPaths(texts, true)
	case yieldsAtPath[name], looksAtPath[name]:
		return atPaths(texts[:1], yieldsAtPath[name])
	}
	return move{}
}

func moveOfPlainCall(name string) move {
	if takesElements[name] {
		return along(manifests.Path{manifests.Element}, true)
	}
	return move{yields: keepsJSONValue[name], shallow: looksAtShape[name]}
}

func atPaths(texts []string, yields bool) (m move) {
	for _, text := range texts {
		path, exact := jsonpath.Parse(text)
		m.paths = append(m.paths, path)
		m.yields = yields && exact && len(texts) == 1
	}
	return m
}
