package standin

import (
	"fmt"
	"slices"
	"strings"
)

// translate makes SQLite's SQL of a query, or refuses it as Snowflake would.
func (s *session) translate(q tokens) (tokens, error) {
	out, read, err := s.withTables(q)
	if err != nil {
		return nil, err
	}
	if out, err = s.withTypedCalls(out, read); err != nil {
		return nil, err
	}
	constant := func(text string) func(tokens) tokens { return func(tokens) tokens { return tokens{literal(text)} } }
	return out.
		rewriteCalls("CURRENT_ROLE", constant(s.role)).
		rewriteCalls("CURRENT_DATABASE", constant("DB")).
		rewriteCalls("CURRENT_SCHEMA", constant("PUBLIC")).
		rewriteCalls("IS_ROLE_IN_SESSION", func(role tokens) tokens { return tokens{fmt.Sprint(s.inherits(s.role, role.next()))} }).
		rewriteCalls("COUNT", countDistinct).
		rewriteCalls("CAST", strictCastOf), nil
}

func introducesTable(q tokens, i int) bool {
	isComparison := i > 1 && q[i-2] == "DISTINCT" // as in IS DISTINCT FROM
	return i > 0 && (q[i-1] == "FROM" && !isComparison || q[i-1] == "JOIN" || q[i-1] == "USING") && q[i] != "("
}

// withTables puts in each table's place what the role would read there, and returns the tables.
func (s *session) withTables(q tokens) (out tokens, read []*object, err error) {
	for i := 0; i < len(q); {
		if !introducesTable(q, i) {
			out = append(out, q[i])
			i++
			continue
		}
		rest := q[i:]
		source, o, err := s.source(&rest, q)
		if err != nil {
			return nil, nil, err
		}
		if o != nil {
			read = append(read, o)
		}
		out, i = append(out, source...), len(q)-len(rest)
	}
	return out, read, nil
}

// source moves past a table, a view of the catalogue or a table function.
func (s *session) source(rest *tokens, whole tokens) (_ tokens, o *object, err error) {
	var r result
	if rest.take(table) {
		called := rest.bracketed()[0]
		path := called.path()
		r, err = s.tableFunction(path[len(path)-1], called[1:len(called)-1])
		return r.asSubquery(), nil, err
	}
	switch n := s.nameOf(table, rest); n.schema {
	case "INFORMATION_SCHEMA":
		r, err = s.informationSchema(n, whole)
	case "ACCOUNT_USAGE":
		r, err = s.accountUsage(n, whole)
	default:
		if o, err = s.find(n, "SELECT"); err != nil {
			return nil, nil, err
		}
		return s.masked(o), o, nil
	}
	return r.asSubquery(), nil, err
}

// asSubquery is one token, so that nothing in its values is rewritten.
func (r result) asSubquery() tokens {
	var columns, rows []string
	for i, name := range r.names {
		value := fmt.Sprint("column", i+2)
		if strings.HasSuffix(name, "_TIME") || name == "ORDINAL_POSITION" {
			value += " + 0"
		}
		columns = append(columns, value+" AS "+name)
	}
	for n, row := range append(r.rows, make([]*string, len(r.names))) { // VALUES must have a row
		cells := slices.Repeat([]string{"NULL"}, len(row))
		for i, cell := range row {
			if cell != nil {
				cells[i] = literal(*cell)
			}
		}
		rows = append(rows, fmt.Sprintf("(%d, %s)", n, strings.Join(cells, ", ")))
	}
	const query = "(SELECT %s FROM (VALUES %s) WHERE column1 < %d)"
	return tokens{fmt.Sprintf(query, strings.Join(columns, ", "), strings.Join(rows, ", "), len(r.rows))}
}

// withTypedCalls deals with the functions whose behaviour depends on the types of the columns that they are given.
func (s *session) withTypedCalls(q tokens, read []*object) (_ tokens, err error) {
	refuseShapes := func(function string, arguments tokens) []string {
		types := typesIn(arguments.rewriteCalls("ST_ASWKB", func(tokens) tokens { return nil }), read)
		if slices.Contains(types, "GEOGRAPHY") || slices.Contains(types, "GEOMETRY") {
			err = invalid("Invalid argument types for function '%s'", function)
		}
		return types
	}
	q = q.rewriteCalls("HASH_AGG", func(arguments tokens) tokens {
		refuseShapes("HASH_AGG", arguments)
		return call("HASH_AGG", arguments)
	})
	return q.rewriteCalls("TO_VARCHAR", func(arguments tokens) tokens {
		if !arguments.has("HASH_AGG") && slices.ContainsFunc(refuseShapes("TO_VARCHAR", arguments), s.hasAccountsFormat) {
			return call("SHORT_TEXT", arguments)
		}
		return call("TO_VARCHAR", arguments)
	}), err
}

// hasAccountsFormat reports whether the text of a type follows a format that the session has left to the account.
func (s *session) hasAccountsFormat(typ string) bool {
	hasFormat := strings.HasPrefix(typ, "TIME") || typ == "DATE" || typ == "BINARY"
	return hasFormat && s.mood.ShortFormats && s.parameters[typ+"_OUTPUT_FORMAT"] == ""
}

func typesIn(expression tokens, read []*object) (types []string) {
	for _, t := range expression {
		for _, o := range read {
			if c := o.column(unquote(t)); c != nil && t[0] != '\'' {
				types = append(types, factsOf(c.typ).name)
			}
		}
	}
	return types
}

// countDistinct gives COUNT(DISTINCT a, b) the one argument that SQLite allows.
func countDistinct(arguments tokens) tokens {
	if arguments.take("DISTINCT") {
		arguments = append(tokens{"DISTINCT"}, call("WHOLE_KEY", arguments)...)
	}
	return call("COUNT", arguments)
}

// strictCastOf has a CAST refuse what Snowflake's would, where SQLite's takes anything.
func strictCastOf(arguments tokens) tokens {
	value := arguments.until("AS")
	return call("STRICT_CAST", append(value, ",", literal(canonical(arguments[1:]))))
}
