package warehouse

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/feedgate/feedgate/internal/grants"
	"github.com/feedgate/feedgate/manifests"
)

// grantee takes a role, a user of any host, or user@host.
func (mysql) grantee(role string) string {
	return strings.Join(mapped(strings.SplitN(role, "@", 2), manifests.MySQL.Quote), "@")
}

// access reads SHOW GRANTS, since information_schema leaves out what comes through roles.
func (e mysql) access(s session, table manifests.Name, role string) (a grants.Access, err error) {
	holders := []string{e.grantee(role), "PUBLIC"}
	for i := 0; i < len(holders); i++ {
		err := s.each("SHOW GRANTS FOR "+holders[i], func(r row) {
			g := parseGrant(r[0])
			for _, granted := range g.roles {
				if !slices.Contains(holders, granted) {
					holders = append(holders, granted)
				}
			}
			name, _, _ := strings.Cut(role, "@")
			g.addTo(&a, table, i == 0 && g.to == name)
		})
		if refusal, ok := errors.AsType[*mysqldriver.MySQLError](err); ok && i == 0 && refusal.Number == noSuchGrant {
			return a, errNoRole
		}
		if err != nil && holders[i] != "PUBLIC" { // which only MariaDB has
			return a, err
		}
	}
	return a, nil
}

const noSuchGrant = 1141

// routes reads the views' text, in which the server has spelt out every * and quoted every name.
// All of a view that names the table and the column counts as showing it, and so does a view of that view.
func (e mysql) routes(s session, m Mask, role string) (routes []Route, err error) {
	var views []row
	err = s.each(`SELECT table_schema, table_name, view_definition, security_type FROM information_schema.views
		WHERE table_schema`+notMySQLsOwn+` ORDER BY 1, 2`, func(r row) { views = append(views, slices.Clone(r)) })
	if err != nil {
		return nil, err
	}
	d := manifests.MySQL
	for _, column := range m.Hidden {
		shown := []manifests.Name{m.Table.Name}
		for i := 0; i < len(shown); i++ {
			for _, r := range views {
				view, text := manifests.NameOf(r[0], r[1]), r[2]
				if !strings.Contains(text, d.QuoteName(shown[i])) || slices.Contains(shown, view) ||
					i == 0 && !strings.Contains(strings.ToLower(text), strings.ToLower(d.Quote(column))) {
					continue
				}
				shown = append(shown, view)
				a, err := e.access(s, view, role)
				if err != nil {
					return nil, err
				}
				// A view that runs as its reader is no way round the table's own grants.
				if (i > 0 || r[3] != "INVOKER") && (a.Whole || a.OtherWay != "" || len(a.Columns)+len(a.OtherColumns) > 0) {
					routes = append(routes, Route{Role: role, Column: column, Through: view})
				}
			}
		}
	}
	return routes, nil
}

// A mysqlGrant is one line of SHOW GRANTS.
type mysqlGrant struct {
	to, schema, table string
	whole             bool
	columns, roles    []string
}

var grantToken = regexp.MustCompile("(?:`(?:[^`]|``)*`@?)+|'(?:[^']|'')*'|[^\\s(),.]+|[(),]")

func parseGrant(line string) (g mysqlGrant) {
	name := func(token string) string {
		if token[0] == '`' {
			token, _, _ = strings.Cut(token[1:len(token)-1], "`@`")
		}
		return strings.ReplaceAll(token, "``", "`")
	}
	ts := grantToken.FindAllString(line, -1)
	on, to := slices.Index(ts, "ON"), slices.Index(ts, "TO")
	switch {
	case ts[0] != "GRANT" || to < 0 || to+1 == len(ts):
		return g
	case on < 0:
		g.roles = slices.DeleteFunc(ts[1:to], func(t string) bool { return t == "," })
		return g
	case to != on+3: // on a routine, or a proxy
		return g
	}
	g.to, g.schema, g.table = name(ts[to+1]), name(ts[on+1]), name(ts[on+2])
	for i, t := range ts[:on] {
		if t == "SELECT" && ts[i+1] == "(" {
			for j := i + 2; ts[j-1] != ")"; j += 2 {
				g.columns = append(g.columns, name(ts[j]))
			}
		} else {
			g.whole = g.whole || t == "SELECT" || t == "ALL"
		}
	}
	return g
}

func (g mysqlGrant) addTo(a *grants.Access, table manifests.Name, own bool) {
	pattern := strings.NewReplacer(`\\_`, "_", `\\%`, "%", "_", ".", "%", ".*").Replace(regexp.QuoteMeta(g.schema))
	inSchema, _ := regexp.MatchString("^"+pattern+"$", table.Schema)
	switch exact := g.schema == table.Schema && g.table == table.Table; {
	case exact && own:
		a.Whole, a.Columns = a.Whole || g.whole, append(a.Columns, g.columns...)
	case g.whole && (exact || g.table == "*" && (g.schema == "*" || inSchema)):
		a.OtherWay = "reads it by a grant on " + g.schema + "." + g.table + " to " + g.to
	case exact:
		a.OtherColumns = append(a.OtherColumns, g.columns...)
	}
}
