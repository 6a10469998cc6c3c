package testbed

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/manifests"
)

// A Role is one for the gate to connect as. It has what the manual lists for the purposes that it was granted, and no more.
type Role struct {
	Name, URL string
	db        *Database
}

// NewRole makes a role that may do nothing yet. On an engine with no roles, it is the database itself.
func (d *Database) NewRole(t testing.TB) Role {
	t.Helper()
	r := Role{Name: UniqueName(), db: d}
	r.URL = d.address(r.Name).url
	switch d.Dialect {
	case manifests.Postgres:
		d.Must(t, "CREATE ROLE "+r.Name+" LOGIN")
	case manifests.MySQL:
		d.Must(t, "CREATE USER "+r.Name)
	}
	return r
}

var placeholder = regexp.MustCompile(`\b(feedgate|loader|analytics|stage|raw|reports|orders)\b`)

// Grant runs the statements that docs/grants.md has for a purpose. A name in it may be a schema's or, for own, a table's.
func (r Role) Grant(t testing.TB, purpose string, names ...string) {
	t.Helper()
	if r.db.administrator == "" {
		return
	}
	if len(names) == 0 {
		names = []string{r.db.Schema}
	}
	for _, name := range names {
		schema, table := name, ""
		if purpose == "own" {
			schema, table = r.db.Schema, name
		}
		ours := map[string]string{
			"feedgate": r.Name, "loader": r.db.administrator, "analytics": r.db.name,
			"stage": schema, "raw": schema, "reports": schema, "orders": table,
		}
		for _, statement := range documentedGrants(t, r.db, purpose) {
			r.db.Must(t, placeholder.ReplaceAllStringFunc(statement, func(word string) string { return ours[word] }))
		}
	}
}

// documentedGrants reads an engine's section of the manual, where a comment that starts with the purpose heads each group of lines.
func documentedGrants(t testing.TB, d *Database, purpose string) (statements []string) {
	_, here, _, _ := runtime.Caller(0)
	manual, err := os.ReadFile(filepath.Join(here, "../../../docs/grants.md"))
	Check(t, err)
	_, section, _ := strings.Cut(strings.ToLower(string(manual)), "\n## "+string(d.Dialect))
	_, block, _ := strings.Cut(section, "```sql\n")
	block, _, _ = strings.Cut(block, "```")
	wanted := false
	for line := range strings.Lines(block) {
		statement, remark, _ := strings.Cut(line, ";")
		isForOtherServer := strings.Contains(remark, "-- only ") && !strings.HasPrefix(d.Server, strings.Fields(remark)[2])
		switch {
		case strings.HasPrefix(line, "-- "):
			wanted = strings.HasPrefix(line, "-- "+purpose+":")
		case wanted && strings.TrimSpace(line) != "" && !isForOtherServer:
			statements = append(statements, statement)
		}
	}
	return statements
}
