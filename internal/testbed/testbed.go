// Package testbed starts what the tests talk to, all on loopback: PostgreSQL, MariaDB, a stand-in for Snowflake,
// and the alert services. Only tests import it.
//
// A test binary starts each database server once, when a test first asks, and gives every test a database of its own.
package testbed

import (
	"crypto/rand"
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // each registers its driver
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/feedgate/feedgate/manifests"
)

// Engines are those that the conformance suite runs on.
var Engines = []manifests.Dialect{manifests.Postgres, manifests.MySQL, manifests.SQLite, manifests.Snowflake}

// A Database is empty at first, and lasts as long as its test.
type Database struct {
	*sql.DB
	Dialect manifests.Dialect
	URL     string // as a policy would give it
	Schema  string // where unqualified names are
}

// Open makes a database. It skips the test if the engine is not installed.
func Open(t testing.TB, d manifests.Dialect) *Database {
	t.Helper()
	switch d {
	case manifests.Postgres:
		return openPostgres(t)
	case manifests.MySQL:
		return openMariaDB(t)
	case manifests.Snowflake:
		return openSnowflake(t)
	}
	path := filepath.Join(t.TempDir(), "warehouse.db")
	db := &Database{connect(t, "sqlite", path+"?_pragma=busy_timeout(30000)"), d, "sqlite:" + path, "main"}
	db.Must(t, "VACUUM") // which creates the file
	return db
}

// EachEngine runs a test on all four engines, side by side.
func EachEngine(t *testing.T, test func(*testing.T, *Database)) {
	t.Parallel()
	for _, d := range Engines {
		t.Run(string(d), func(t *testing.T) {
			t.Parallel()
			test(t, Open(t, d))
		})
	}
}

func connect(t testing.TB, driver, dsn string) *sql.DB {
	t.Helper()
	db, err := sql.Open(driver, dsn)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// UniqueName returns a name for a database or a role that no other test has.
func UniqueName() string { return "t" + strings.ToLower(rand.Text()[:12]) }

// Must runs statements, and ends the test if one fails.
func (d *Database) Must(t testing.TB, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := d.Exec(statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Text returns a query's rows, a line each, with bars between the cells. It ends the test if the query fails.
func (d *Database) Text(t testing.TB, query string) string {
	t.Helper()
	text, err := d.TryText(query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return text
}

// TryText is [Database.Text] for a query that may fail.
func (d *Database) TryText(query string) (string, error) {
	result, err := d.Query(query)
	if err != nil {
		return "", err
	}
	_, rows, err := Rows(result)
	lines := make([]string, len(rows))
	for i, row := range rows {
		for j, cell := range row {
			if j > 0 {
				lines[i] += "|"
			}
			if cell == nil {
				cell = new("NULL")
			}
			lines[i] += *cell
		}
	}
	return strings.Join(lines, "\n"), err
}

// Rows reads and closes a result. NULL is nil.
func Rows(result *sql.Rows) (names []string, rows [][]*string, err error) {
	defer result.Close()
	if names, err = result.Columns(); err != nil {
		return nil, nil, err
	}
	for result.Next() {
		row, pointers := make([]*string, len(names)), make([]any, len(names))
		for i := range row {
			pointers[i] = &row[i]
		}
		if err := result.Scan(pointers...); err != nil {
			return nil, nil, err
		}
		rows = append(rows, row)
	}
	return names, rows, result.Err()
}
