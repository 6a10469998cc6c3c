package mysql

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/manifests"
)

// A grant is one line of SHOW GRANTS.
type grant struct {
	to, schema, table string
	privileges        []string // on the whole of it
	columns, roles    []string
}

const grantOption = "GRANT OPTION"

func (g grant) gives(privilege string) bool {
	return slices.Contains(g.privileges, privilege) || privilege != grantOption && slices.Contains(g.privileges, "ALL PRIVILEGES")
}

var grantToken = regexp.MustCompile("(?:`(?:[^`]|``)*`@?)+|'(?:[^']|'')*'|[^\\s(),.]+|[(),]")

func parseGrant(line string) grant {
	tokens := grantToken.FindAllString(line, -1)
	on, to := slices.Index(tokens, "ON"), slices.Index(tokens, "TO")
	switch {
	case tokens[0] != "GRANT" || to < 0 || to+1 == len(tokens):
		return grant{}
	case on < 0:
		return grant{roles: slices.DeleteFunc(tokens[1:to], func(t string) bool { return t == "," })}
	case to != on+3: // on a routine, or a proxy
		return grant{}
	}
	g := grant{to: unquote(tokens[to+1]), schema: unquote(tokens[on+1]), table: unquote(tokens[on+2])}
	for i, t := range tokens[:on] {
		if t == "SELECT" && tokens[i+1] == "(" {
			for j := i + 2; tokens[j-1] != ")"; j += 2 {
				g.columns = append(g.columns, unquote(tokens[j]))
			}
		}
	}
	g.privileges = strings.Split(strings.Join(tokens[1:on], " "), " , ")
	if strings.Contains(strings.Join(tokens[to:], " "), grantOption) {
		g.privileges = append(g.privileges, grantOption)
	}
	return g
}

// unquote also drops a user's host.
func unquote(token string) string {
	if token[0] == '`' {
		token, _, _ = strings.Cut(token[1:len(token)-1], "`@`")
	}
	return strings.ReplaceAll(token, "``", "`")
}

// addTo adds what the grant gives on a table. Own says that it is to the role itself.
func (g grant) addTo(a *grants.Access, table manifests.Name, own bool) {
	onTable := g.schema == table.Schema && g.table == table.Table
	switch {
	case onTable && own:
		a.Whole = a.Whole || g.gives("SELECT")
		a.Columns = append(a.Columns, g.columns...)
	case g.gives("SELECT") && (onTable || g.coversSchema(table.Schema)):
		a.OtherWay = "reads it by a grant on " + g.schema + "." + g.table + " to " + g.to
	case onTable:
		a.OtherColumns = append(a.OtherColumns, g.columns...)
	}
}

// coversSchema reads the grant's schema as a pattern of LIKE.
func (g grant) coversSchema(schema string) bool {
	pattern := strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*").Replace(regexp.QuoteMeta(g.schema))
	matches, _ := regexp.MatchString("^"+pattern+"$", schema)
	return g.table == "*" && (g.schema == "*" || matches)
}
