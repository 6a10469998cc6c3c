package sqlparse

import "strings"

// A Body is the code of a function or procedure.
type Body struct {
	Parameters []string
	Language   string      // in lower case
	Statements []Statement // empty unless the body is plain SQL
}

// Body takes a [Routine] apart. The offsets of its statements are those of the enclosing script.
func (s Statement) Body() Body {
	ts, err := nest(tokenize(s.Text, s.dialect))
	if err != nil {
		return Body{Language: "text that does not parse"}
	}
	_, i := nameAt(ts, objectAt(ts))
	b := Body{Language: "sql"}
	for _, parameter := range splitOn(at(ts, i).kids, ",") {
		if at(parameter, 0).is("in", "out", "inout", "variadic") {
			parameter = parameter[1:]
		}
		if len(parameter) > 1 && parameter[0].isName() {
			b.Parameters = append(b.Parameters, parameter[0].name(s.dialect))
		}
	}
	ts = from(ts, i)
	if j := index(ts, "language"); j >= 0 && j+1 < len(ts) {
		b.Language = strings.ToLower(ts[j+1].name(s.dialect))
	}
	if b.Language != "sql" {
		return b
	}
	code, offset := s.code(ts)
	statements := Split(code, s.dialect)
	if len(statements) == 0 || isScript(statements[0]) {
		b.Language = "procedural SQL"
		return b
	}
	for _, inner := range statements {
		inner.Offset += s.Offset + offset
		b.Statements = append(b.Statements, inner)
	}
	return b
}

func (s Statement) code(ts []token) (code string, offset int) {
	last := at(ts, len(ts)-1)
	for i, t := range ts {
		switch next := at(ts, i+1); {
		case t.is("as") && next.kind == text:
			code = next.unquote()
			if next.text[0] == '$' {
				return code, next.pos + (len(next.text)-len(code))/2
			}
			return code, next.pos + 1
		case t.is("begin") && next.is("atomic") && last.is("end"):
			return s.Text[next.end():last.pos], next.end()
		case t.is("return", "select", "begin", "declare"):
			return s.Text[t.pos:], t.pos
		}
	}
	return "", 0
}

func isScript(s Statement) bool {
	l := lexer{src: s.Text, dialect: s.dialect}
	return l.next().is("begin", "declare")
}
