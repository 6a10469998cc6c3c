package diff_test

import (
	"testing"

	"github.com/feedgate/feedgate/internal/diff"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestEachKindOfSide(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders+`
-- old.sql --
CREATE TABLE orders (id int, total int, fax text);
-- migration.sql --
ALTER TABLE orders DROP total;
-- other.sql --
CREATE TABLE invoices (id int);
-- new.csv --
id,total
1,2
`)
	for sides, want := range map[[2]string]string{
		{"old.sql", "migration.sql"}: "[read-column-dropped]",
		{"old.sql", "other.sql"}:     "[read-table-dropped table-added]",
		{"orders.toml", "new.csv"}:   "[unread-column-dropped]",
	} {
		v, err := diff.Run(t.Context(), w, diff.Options{Old: sides[0], New: sides[1]})
		testbed.Check(t, err)
		var rules []string
		for _, f := range v.Feeds {
			rules = append(rules, workspacetest.Rules(f.Findings)...)
		}
		testbed.Want(t, rules, want)
	}
}
