// Package enginetest is the one suite that every engine runs. Start with [Run]. Only tests import it.
//
// It asks an engine for what [warehouse.Engine] promises, and for each optional extra that the engine has.
package enginetest

import (
	"log/slog"
	"testing"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// Run tests an engine on each server of its dialect, as a role that has only the documented grants.
func Run(t *testing.T, open warehouse.Opener, d manifests.Dialect) {
	t.Parallel()
	for _, server := range testbed.ServersOf(d) {
		t.Run(server.Name, func(t *testing.T) { runOn(t, open, server) })
	}
}

func runOn(t *testing.T, open warehouse.Opener, server testbed.Server) {
	t.Parallel()
	driver := newSubject(t, open, server).driver(config.Connection{})
	defer driver.Pool.Close()
	_, readsDefinitions := driver.Engine.(warehouse.DefinitionReader)
	_, loads := driver.Engine.(warehouse.Loader)

	for _, test := range []struct {
		name    string
		applies bool
		run     func(subject)
	}{
		{"the catalogue describes a table", true, catalogueDescribesTable},
		{"the catalogue's queries do not grow with the tables", true, catalogueQueriesDoNotGrow},
		{"a scan counts what it is asked", true, scanCounts},
		{"a test on rows may join a table", true, testJoinsTable},
		{"text stays text", true, textStaysText},
		{"a checksum goes by the rows alone", true, checksumGoesByRows},
		{"the log has statements and no values", true, logHasNoValues},
		{"a refused statement is told from a lost server", true, refusalIsClassified},
		{"views come with their text", readsDefinitions, viewsHaveText},
		{"an append creates the target, adds to it, and does not repeat", loads, appendEvolvesTarget},
		{"racing workers append once", loads, racingWorkersAppendOnce},
		{"a target made since the catalogue was read has not been dropped", loads, newTargetIsNotTakenForDropped},
		{"rows that came after the check do not move", loads, uncheckedRowsStay},
	} {
		if test.applies {
			t.Run(test.name, func(t *testing.T) {
				t.Parallel()
				test.run(newSubject(t, open, server))
			})
		}
	}
}

// A subject is one test's engine and database.
type subject struct {
	*testing.T
	open warehouse.Opener
	bed  *testbed.Database
	role testbed.Role
}

func newSubject(t *testing.T, open warehouse.Opener, server testbed.Server) subject {
	s := subject{T: t, open: open, bed: server.Open(t)}
	s.role = s.bed.NewRole(t)
	s.role.Grant(t, "check")
	return s
}

func (s subject) must(statements ...string) {
	s.Helper()
	s.bed.Must(s.T, statements...)
}

func (s subject) check(err error) {
	s.Helper()
	testbed.Check(s, err)
}

func (s subject) want(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %s, want %s", what, got, want)
	}
}

func (s subject) driver(settings config.Connection) warehouse.Driver {
	s.Helper()
	driver, err := s.open(warehouse.Address{URL: s.role.URL, Settings: settings, Dir: "."})
	s.check(err)
	return driver
}

func (s subject) connect() *warehouse.DB { return s.connectLogging(slog.DiscardHandler) }

func (s subject) connectLogging(log slog.Handler) *warehouse.DB {
	settings := config.Connection{URL: secret.New(s.role.URL)}
	db := warehouse.New("w", s.bed.Dialect, s.driver(settings), settings, slog.New(log))
	s.Cleanup(db.Close)
	return db
}

func (s subject) find(db *warehouse.DB, name string) manifests.Table {
	s.Helper()
	c, err := db.Catalog(s.Context(), []string{name})
	s.check(err)
	table, found, _ := c.Find(name)
	if !found {
		s.Fatalf("the catalogue has no table %s", name)
	}
	return table
}

// scan answers a request about all of a table's columns.
func (s subject) scan(db *warehouse.DB, table manifests.Table, request rows.Request) rows.Profile {
	s.Helper()
	request.Columns = columnNames(table)
	profile, err := db.Scan(s.Context(), warehouse.StageOf(table), request)
	s.check(err)
	return profile
}

// columnNames are as the engine has folded them.
func columnNames(t manifests.Table) []string {
	return sqltext.Map(t.Columns, func(c manifests.Column) string { return c.Name })
}
