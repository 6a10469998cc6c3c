package sqlparse

// A Class says what a statement is for.
type Class uint8

// The classes.
const (
	Query       Class = iota // SELECT, and anything not recognised: it may read
	Inert                    // reads nothing: GRANT, COMMIT, CREATE INDEX
	Setting                  // changes the search path
	View                     // CREATE VIEW
	Build                    // CREATE TABLE AS, SELECT INTO, INSERT … SELECT
	Write                    // UPDATE, DELETE, MERGE, INSERT … VALUES, COPY FROM
	Export                   // COPY TO
	Routine                  // CREATE FUNCTION or PROCEDURE
	CreateTable              // with a list of columns
	Alter                    // any other change to tables and types, DROP included
)

// A Header is what a statement's first words give away, whether or not it parses.
type Header struct {
	Class     Class
	Target    []string // the name that it creates, alters or writes to
	Temporary bool
}

// An outline gathers, in the splitter's one pass, the facts that decide a header.
type outline struct {
	head    []token
	selects bool // SELECT appears
	writes  bool // so does another verb that can name columns
	asQuery bool // AS, outside brackets
	stdin   bool
	copyTo  bool
	routine bool
	into    []token // what follows the first INTO outside brackets
}

func (o *outline) add(t, prev token, brackets int) {
	if len(o.head) < headLength {
		o.head = append(o.head, t)
		if t.is("function", "procedure", "trigger", "task", "event") && o.head[0].is("create") {
			o.routine = o.routine || objectAt(o.head) == len(o.head)-1
		}
	}
	if o.into != nil && len(o.into) < cap(o.into) {
		o.into = append(o.into, t)
	}
	switch t.key {
	case "select":
		o.selects = true
	case "insert", "update", "delete", "merge", "execute":
		o.writes = true
	case "as":
		o.asQuery = o.asQuery || brackets == 0
	case "stdin":
		o.stdin = prev.is("from")
	case "to":
		o.copyTo = o.copyTo || brackets == 0
	case "into":
		if brackets == 0 && o.into == nil {
			o.into = make([]token, 0, 8)
		}
	}
}

// blockStep tracks BEGIN … END in a routine, where a semicolon does not end the statement.
func (o *outline) blockStep(t, prev token) int {
	switch {
	case !o.routine || prev.is("."):
		return 0
	case prev.is("end") && t.is("case"):
		return 0
	case prev.is("end") && t.is("if", "loop", "while", "repeat", "for"):
		return 1 // that END closed something that was not counted
	case t.is("begin", "case"):
		return 1
	case t.is("end"):
		return -1
	}
	return 0
}

var (
	inertVerbs = set(`grant revoke show comment analyze analyse vacuum reindex cluster checkpoint commit rollback
		savepoint release abort discard deallocate close fetch move listen unlisten notify lock unlock reset unset
		truncate refresh describe desc pragma put get list ls remove rm undrop security reassign flush attach detach`)
	objectKinds = set(`table view function procedure trigger task event index schema database sequence type domain
		extension role user policy rule aggregate stage stream pipe warehouse`)
)

// objectAt finds the kind of object in CREATE, ALTER or DROP, past words such as OR REPLACE.
func objectAt(ts []token) int {
	for i := 1; i < len(ts) && !ts[i].is("as", "(") && ts[i].kind != group; i++ {
		if objectKinds[ts[i].key] && !ts[i-1].is("=") && !phrase(ts, i, "event", "table") {
			return i
		}
	}
	return -1
}

// nameAt returns where the object's name starts and ends, given where its kind stands.
func nameAt(ts []token, object int) (start, stop int) {
	start = past(ts, past(ts, object+1, "if", "not", "exists"), "if", "exists")
	start = past(ts, start, "only")
	return start, pastName(ts, start)
}

func targetAfter(ts []token, i int, d Dialect) []string {
	start, stop := nameAt(ts, i)
	return nameParts(from(ts, start)[:stop-start], d)
}

func (o *outline) header(d Dialect) Header {
	switch verb := o.head[0]; {
	case inertVerbs[verb.key]:
		return Header{Class: Inert}
	case verb.is("use"), verb.is("set") && index(o.head, "search_path", "schema") > 0 && !o.selects:
		return Header{Class: Setting}
	case verb.is("set", "begin", "start", "end") && !o.selects && !o.writes,
		verb.is("execute") && !at(o.head, 1).is("immediate"):
		return Header{Class: Inert}
	case verb.is("create", "alter", "drop", "rename"):
		return o.objectHeader(d)
	case verb.is("copy"):
		return o.copyHeader(d)
	case verb.is("update"):
		return Header{Class: Write, Target: targetAfter(o.head, 0, d)}
	case verb.is("delete"):
		return Header{Class: Write, Target: targetAfter(o.head, 1, d)}
	case verb.is("insert", "replace", "merge", "select", "with") && len(o.into) > 0:
		return o.intoHeader(d)
	}
	return Header{Class: Query}
}

func (o *outline) intoHeader(d Dialect) Header {
	i := 0
	for at(o.into, i).is("temp", "temporary", "unlogged", "table") && at(o.into, i+1).isName() && !at(o.into, i+1).is("from", "select") {
		i++
	}
	h := Header{Class: Write, Target: targetAfter(o.into, i-1, d), Temporary: i > 0 && o.into[0].is("temp", "temporary")}
	switch {
	case !o.writes && !o.head[0].is("replace") && d != Postgres:
		return Header{Class: Query} // into a variable or a file
	case o.selects && !o.head[0].is("merge") && len(h.Target) > 0:
		h.Class = Build
	}
	return h
}

func (o *outline) copyHeader(d Dialect) Header {
	if d == Postgres && !o.copyTo {
		return Header{Class: Write, Target: targetAfter(o.head, 0, d)}
	}
	if d != Postgres && at(o.head, 2).isName() {
		return Header{Class: Write, Target: targetAfter(o.head, 1, d)}
	}
	return Header{Class: Export}
}

func (o *outline) objectHeader(d Dialect) Header {
	i := objectAt(o.head)
	object, creates := at(o.head, i), o.head[0].is("create")
	if i < 0 {
		if creates && o.selects {
			return Header{Class: Query}
		}
		return Header{Class: Inert}
	}
	h := Header{Target: targetAfter(o.head, i, d), Temporary: index(o.head[:i], "temp", "temporary", "volatile") > 0}
	switch {
	case creates && object.is("view"):
		h.Class = View
	case creates && object.is("table") && (o.asQuery || o.selects):
		h.Class = Build
	case creates && object.is("table"):
		h.Class = CreateTable
	case creates && object.is("function", "procedure"):
		h.Class = Routine
	case creates && (o.selects || object.is("task", "event")):
		return Header{Class: Query}
	case object.is("table", "domain"), o.head[0].is("drop") && object.is("view", "schema", "function", "procedure"):
		h.Class = Alter
	default:
		return Header{Class: Inert}
	}
	return h
}

// SearchPath applies a [Setting] to a search path, whose entries are a schema or a database and a schema.
func (s Statement) SearchPath(current [][]string) [][]string {
	ts := tokenize(s.Text, s.dialect)
	if ts[0].is("use") {
		return s.use(ts, current)
	}
	var path [][]string
	for _, t := range ts[index(ts, "search_path", "schema")+1:] {
		if t.is("default") {
			return current
		}
		if (t.isName() || t.kind == text) && !t.is("to") {
			path = append(path, []string{t.name(s.dialect)})
		}
	}
	return path
}

func (s Statement) use(ts []token, current [][]string) [][]string {
	if at(ts, 1).is("role", "warehouse", "secondary") {
		return current
	}
	schema := at(ts, 1).is("schema")
	i := 0
	if schema || at(ts, 1).is("database") {
		i = 1
	}
	name := targetAfter(ts, i, s.dialect)
	switch {
	case len(name) == 0:
		return current
	case s.dialect != Snowflake:
		return [][]string{name}
	case len(name) == 1 && !schema:
		return [][]string{{name[0], "PUBLIC"}}
	case len(name) == 1 && len(current) > 0 && len(current[0]) == 2:
		return [][]string{{current[0][0], name[0]}}
	}
	return [][]string{name}
}

// AsView returns a CREATE VIEW of the given name, from a view's text or from its query alone.
func AsView(text, name string, d Dialect) string {
	ts := tokenize(text, d)
	if !at(ts, 0).is("create") || objectAt(ts) < 0 {
		return "CREATE VIEW " + name + " AS " + text
	}
	_, stop := nameAt(ts, objectAt(ts))
	return "CREATE VIEW " + name + text[ts[stop-1].end():]
}
