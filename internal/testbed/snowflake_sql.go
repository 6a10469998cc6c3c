package testbed

import (
	"regexp"
	"slices"
	"strings"
)

var sfToken = regexp.MustCompile(`(?s)/\*.*?\*/|--[^\n]*|'(?:[^'\\]|\\.|'')*'|"(?:[^"]|"")*"|` +
	`[\pL_][\pL\pN_$]*|[\d.]*\d|=>|->|[<>!]=|<>|\|\||\S`)

// A statement is Snowflake's SQL as SQLite's tokens. The table T in the schema S is the one name `S.T`.
type statement []string

func backquote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func unquote(token string) string {
	if token[0] != '`' && token[0] != '\'' {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], token[:1]+token[:1], token[:1])
}

func translate(text string) (out statement) {
	for _, t := range sfToken.FindAllString(text, -1) {
		switch {
		case strings.HasPrefix(t, "/*"), strings.HasPrefix(t, "--"), t == ";":
		case t[0] == '\'':
			out = append(out, strings.NewReplacer(`\\`, `\`, `\'`, `''`).Replace(t))
		case t[0] == '"':
			out = append(out, backquote(strings.ReplaceAll(t[1:len(t)-1], `""`, `"`)))
		default:
			out = append(out, strings.ToUpper(t))
		}
	}
	return out.withObjectNames().withTypes().withCountDistinct().withStrictCasts()
}

func (s statement) String() string { return strings.Join(s, " ") }

// at returns where a phrase starts, or -1.
func (s statement) at(phrase string) int {
	words := strings.Fields(phrase)
	for i := range s {
		if len(s)-i >= len(words) && slices.Equal(s[i:i+len(words)], words) {
			return i
		}
	}
	return -1
}

// after returns the name or string that follows a phrase.
func (s statement) after(phrase string) string {
	return unquote(s[s.at(phrase)+len(strings.Fields(phrase))])
}

func (s statement) without(phrase string) statement {
	return slices.Delete(slices.Clone(s), s.at(phrase), s.at(phrase)+len(strings.Fields(phrase)))
}

// closing returns the position of the bracket that closes the one at open.
func (s statement) closing(open int) int {
	for depth := 0; ; open++ {
		depth += map[string]int{"(": 1, ")": -1}[s[open]]
		if depth == 0 {
			return open
		}
	}
}

func (s statement) withObjectNames() (out statement) {
	for i := 0; i < len(s); i++ {
		leads := i > 0 && slices.Contains([]string{"FROM", "JOIN", "INTO", "UPDATE", "TABLE", "VIEW", "EXISTS", "POLICY", "TAG"}, s[i-1])
		leads = leads && (i < 2 || s[i-2] != "DISTINCT") // as in IS DISTINCT FROM
		isName := !slices.Contains([]string{"(", "IF", "TABLE", ",", "FORCE"}, s[i]) && (i < 4 || s[i-4] != "COLUMN" || s[i-1] != "EXISTS")
		if !leads && (i < 2 || s[i-2] != "TABLE" || s[i-1] != "(") || !isName {
			out = append(out, s[i])
			continue
		}
		parts := []string{"PUBLIC", unquote(s[i])}
		for ; i+2 < len(s) && s[i+1] == "."; i += 2 {
			parts = append(parts, unquote(s[i+2]))
		}
		if len(parts) == 4 && parts[1] != "DB" && parts[1] != "SNOWFLAKE" {
			parts[2] = parts[1] + "." + parts[2] // which does not exist
		}
		out = append(out, backquote(strings.Join(parts[len(parts)-2:], ".")))
	}
	return out
}

// withTypes keeps SQLite from reading numbers into a column of the type STRING, and the driver from parsing dates.
func (s statement) withTypes() statement {
	for i, t := range s {
		if s[0] == "CREATE" && s[1] == "TABLE" || s[0] == "ALTER" {
			if name, ok := map[string]string{"STRING": "TEXT", "DATE": "DATE_ONLY", "TIMESTAMP": "TIMESTAMP_NTZ"}[t]; ok {
				s[i] = name
			}
		}
	}
	return s
}

// withCountDistinct gives COUNT(DISTINCT a, b) the one argument that SQLite allows.
func (s statement) withCountDistinct() statement {
	if i := s.at("COUNT ( DISTINCT"); i >= 0 {
		end := s.closing(i + 1)
		return slices.Concat(s[:i+3], statement{"WHOLE_KEY", "("}, s[i+3:end], statement{")"}, s[end:].withCountDistinct())
	}
	return s
}

// withStrictCasts has each CAST refuse what Snowflake's would, where SQLite's takes anything.
func (s statement) withStrictCasts() statement {
	i := s.at("CAST (")
	if i < 0 {
		return s
	}
	end := s.closing(i + 1)
	as := end - 1
	for s[as] != "AS" {
		as--
	}
	to := "'" + s[as+1:end].String() + "'"
	return slices.Concat(s[:i], statement{"STRICT_CAST", "("}, s[i+2:as].withStrictCasts(), statement{",", to}, s[end:].withStrictCasts())
}

// asInsert rewrites a MERGE that only inserts one row, and does so if its condition matches none.
func (s statement) asInsert() statement {
	table, values := s[2], s.at("VALUES")
	matches := s[s.at("ON")+1 : s.at("WHEN NOT MATCHED")]
	return slices.Concat(statement{"INSERT INTO", table}, s[s.at("THEN INSERT")+2:values], statement{"SELECT"}, s[values+2:len(s)-1],
		statement{"WHERE NOT EXISTS ( SELECT 1 FROM", table, "WHERE"}, matches, statement{")"})
}
