package main

import (
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// A role starts with nothing, is given only what doctor prints, and can then do all that the policy asks.
func TestTheGrantsThatDoctorPrintsAreEnough(t *testing.T) {
	testbed.EachServer(t, testbed.Servers, func(t *testing.T, db *testbed.Database) {
		s, role, analyst := newSite(t), db.NewRole(t), db.NewRole(t)
		db.Must(t, "CREATE TABLE stage (id int, phone int)", "INSERT INTO stage VALUES (1, 2)", "CREATE TABLE parent (id int)",
			"CREATE TABLE target (id int)"+partitioning[db.Dialect], "CREATE VIEW ids AS SELECT id FROM target")
		policy := "lineage.views = ['w']\n" + stagePolicy(role.URL) + "loader = 'append'\nparents = { id = 'parent.id' }\n"
		if db.Dialect != manifests.SQLite {
			policy += "[watch.all]\nconnection = 'w'\nschemas = ['" + db.Schema + "']\ninclude = ['target']\nmask.roles = " +
				"['" + analyst.Name + "']"
		}
		s.write("policy.toml", policy)

		granted := 0
		for round := range 4 {
			code, out := s.run("doctor")
			for line := range strings.Lines(out) {
				if strings.HasPrefix(line, "    ") && strings.HasSuffix(line, ";\n") {
					db.Must(t, line)
					granted++
				}
			}
			if code != 0 && round == 3 || code == 0 && granted == 0 && db.Dialect != manifests.SQLite {
				t.Fatalf("exit code %d after %d grants:\n%s", code, granted, out)
			}
		}
		testbed.WantIn(t, s.want(0, "append", "f"), "Appended 1 row")
		testbed.WantIn(t, strings.ToLower(s.want(0, "refs", "f.id")), "ids")

		db.Must(t, "DROP TABLE stage", "CREATE TABLE stage (id int, phone int)", "INSERT INTO stage VALUES (3, 4)", "DELETE FROM target")
		testbed.WantIn(t, s.want(0, "append", "f"), "Appended 1 row")
	})
}

var partitioning = map[manifests.Dialect]string{
	manifests.Postgres: " PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF target DEFAULT",
}

func TestAppendForeseesWhatItsGrantsForbid(t *testing.T) {
	t.Parallel()
	t.Run("a partition of another's", func(t *testing.T) {
		s, db := newSite(t), testbed.Open(t, manifests.Postgres)
		role := db.NewRole(t)
		db.Must(t, "CREATE TABLE stage AS SELECT 1 AS id, 2 AS more; CREATE TABLE target (id int)"+partitioning[db.Dialect])
		role.Grant(t, "check")
		role.Grant(t, "append")
		role.Grant(t, "own", "target")
		s.write("policy.toml", stagePolicy(role.URL))
		testbed.WantIn(t, s.want(1, "append", "f"), "does not own all its partitions")
	})
	t.Run("a column that is hidden", func(t *testing.T) {
		s, db := newSite(t), testbed.Open(t, manifests.MySQL)
		role := db.NewRole(t)
		db.Must(t, "CREATE TABLE stage AS SELECT 1 AS id, 2 AS more", "CREATE TABLE target (id int)",
			"GRANT SELECT (id) ON stage TO "+role.Name, "GRANT ALL ON target TO "+role.Name, "GRANT ALL ON feedgate_appends TO "+role.Name)
		s.write("policy.toml", stagePolicy(role.URL))
		testbed.WantIn(t, s.want(1, "append", "f"), "sees only some of the stage's columns")
	})
}
