// Package testbed starts what the tests talk to, all on loopback: PostgreSQL, MySQL, MariaDB, a stand-in for Snowflake,
// S3, SFTP and the alert services. Only tests import it.
//
// A test binary starts each database server once, when a test first asks, and gives every test a database of its own.
package testbed

import (
	"crypto/rand"
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // each registers its driver
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/feedgate/feedgate/internal/testbed/standin"
	"github.com/feedgate/feedgate/manifests"
)

// A Server is one release of an engine.
type Server struct {
	Name    string
	Dialect manifests.Dialect
	open    func(testing.TB) *Database
}

// Servers are those that the conformance suite runs on. The first of each dialect is the system's own.
var Servers = []Server{
	postgresServer("postgres", ""),
	postgresServer("postgres-18", "postgres-18"),
	mysqlServer("mariadb", "", mariaDBRecipe),
	mysqlServer("mysql-8.4", "mysql-8.4", mysqlRecipe),
	mysqlServer("mysql-9.6", "mysql-9.6", mysqlRecipe),
	{"sqlite", manifests.SQLite, openSQLite},
	{"snowflake", manifests.Snowflake, openSnowflake},
}

// ServersOf returns those of one dialect.
func ServersOf(d manifests.Dialect) []Server {
	return slices.DeleteFunc(slices.Clone(Servers), func(s Server) bool { return s.Dialect != d })
}

// Usual is the server for a test that wants any of a dialect: one that FEEDGATE_TEST_SERVERS lists, or else the first.
func Usual(d manifests.Dialect) Server {
	servers, chosen := ServersOf(d), strings.Fields(os.Getenv("FEEDGATE_TEST_SERVERS"))
	return servers[max(0, slices.IndexFunc(servers, func(s Server) bool { return slices.Contains(chosen, s.Name) }))]
}

// A Database is empty at first, and lasts as long as its test.
type Database struct {
	*sql.DB
	Dialect manifests.Dialect
	Server  string
	URL     string // as a policy would give it
	Schema  string // where unqualified names are

	name          string
	administrator string // empty if there are no roles to be had
	address       func(user string) address
}

// An address is how the gate, and how a test, reaches a database.
type address struct{ url, driver, dsn string }

// Open makes a database, and connects as its administrator. It skips the test if the server is not installed.
func (s Server) Open(t testing.TB) *Database {
	t.Helper()
	d := s.open(t)
	d.Server = s.Name
	return d
}

// Open makes a database on the usual server of a dialect.
func Open(t testing.TB, d manifests.Dialect) *Database {
	t.Helper()
	return Usual(d).Open(t)
}

func openSQLite(t testing.TB) *Database {
	path := filepath.Join(t.TempDir(), "warehouse.db")
	d := &Database{Dialect: manifests.SQLite, Schema: "main"}
	d.address = func(string) address {
		return address{"sqlite:" + path, "sqlite", path + "?_pragma=busy_timeout(30000)"}
	}
	d = d.As(t, "")
	d.Must(t, "VACUUM") // which creates the file
	return d
}

// As connects to the same database as another user.
func (d *Database) As(t testing.TB, user string) *Database {
	t.Helper()
	other, at := *d, d.address(user)
	other.URL, other.DB = at.url, connect(t, at.driver, at.dsn)
	return &other
}

// EachServer runs a test on each of some servers, side by side.
func EachServer(t *testing.T, servers []Server, test func(*testing.T, *Database)) {
	t.Parallel()
	for _, s := range servers {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			test(t, s.Open(t))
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
	_, rows, err := standin.Rows(result)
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
