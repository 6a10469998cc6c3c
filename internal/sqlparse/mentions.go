package sqlparse

import "strings"

// Mentions is what can be told about a statement without parsing it.
type Mentions struct {
	AnyColumn bool // it has a bare *, was cut off, or has a template in place of an expression
	AnyTable  bool // a template or variable stands in place of a table
	Joins     bool
	Rigid     bool // it has a * where the number or order of the columns may matter

	words map[string]bool
	text  string
}

// Has reports whether the name appears outside comments, in any letter case.
// Strings count, since they may hold SQL that is run later.
func (m Mentions) Has(name string) bool {
	name = strings.ToLower(name)
	if strings.ContainsFunc(name, splitsWords) {
		return strings.Contains(m.text, name)
	}
	return m.words[name]
}

func splitsWords(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) || r == '\u00a0' }

// Mentions scans the statement. It takes time and memory in proportion to the text, whatever that holds.
func (s Statement) Mentions() Mentions {
	m := Mentions{AnyColumn: s.cut, words: map[string]bool{}, text: strings.ToLower(s.Text)}
	m.scan(s.Text, s.dialect, s.Class == Routine || strings.HasPrefix(m.text, "do") || strings.HasPrefix(m.text, "execute"), 0)
	w := m.words
	m.Rigid = m.AnyColumn && (w["distinct"] || w["union"] || w["intersect"] || w["except"] || w["minus"] ||
		w["insert"] || s.Class == View && s.dialect == Snowflake) || w["natural"]
	m.AnyColumn = m.AnyColumn || w["natural"]
	return m
}

// scan reads sql. With code set, its strings are SQL in their turn, as in a routine's body.
func (m *Mentions) scan(sql string, d Dialect, code bool, depth int) {
	l := lexer{src: sql, dialect: d}
	var before, prev token
	inFrom := []bool{false} // for each open bracket
	selects := 0
	for t := l.next(); t.kind != end; before, prev, t = prev, t, l.next() {
		top := &inFrom[len(inFrom)-1]
		switch t.key {
		case "":
			m.addWords(t.text)
		case "(":
			inFrom = append(inFrom, false)
		case ")":
			inFrom = inFrom[:max(1, len(inFrom)-1)]
		case "*":
			m.AnyColumn = m.AnyColumn || prev.is("select", "distinct", "all", ",", ".", "returning", "{") ||
				prev.is("(") && !before.is("count") || before.is("top") || prev.is(")") && startsWith(l, "from", ",")
		case ",":
			m.Joins = m.Joins || *top
		case "join", "merge", "using":
			m.Joins = true
		case "select":
			selects++
			m.Joins = m.Joins || selects > 1 && prev.is("(") && !before.is("as", "from", "all", "union")
			*top = false
		case "from":
			*top = true
			m.Joins = m.Joins || m.words["update"]
		case "where", "group", "order", "having", "qualify", "limit", ";":
			*top = false
		case "copy", "table":
			m.AnyColumn = m.AnyColumn || prev.kind == end || t.key == "table" && prev.is("(", ";")
		}
		switch {
		case t.kind == word:
			m.words[t.key] = true
		case t.kind == template:
			m.noteTemplate(t, before, prev, l)
		case t.kind == text && code && depth < 3:
			m.scan(t.unquote(), d, true, depth+1)
		}
		if prev.is("(") && before.is("identifier", "table") && (t.kind == bind || t.is(":", "?")) {
			m.AnyTable = m.AnyTable || len(inFrom) > 1 && inFrom[len(inFrom)-2]
			m.AnyColumn = m.AnyColumn || len(inFrom) > 1 && !inFrom[len(inFrom)-2]
		}
	}
}

func startsWith(rest lexer, keys ...string) bool { return rest.next().is(keys...) }

func (m *Mentions) noteTemplate(t, before, prev token, rest lexer) {
	switch next := rest.next(); {
	case strings.HasPrefix(t.text, "{%"), prev.kind == end, next.is("."), standsForValue([]token{before, prev}, t, next):
	case prev.is("from", "join", "into", "update"), prev.pos+len(prev.text) == t.pos && before.is("from", "join"):
		m.AnyTable = m.AnyTable || !strings.ContainsAny(t.text, `'"`) // ref('orders') names its table
	default:
		m.AnyColumn = true
	}
}

func (m *Mentions) addWords(s string) {
	for w := range strings.FieldsFuncSeq(s, splitsWords) {
		m.words[strings.ToLower(w)] = true
	}
}
