package testbed

import (
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/feedgate/feedgate/manifests"
)

// A server is a database server that lives as long as the test binary.
type server struct {
	dir, port string
	admin     *sql.DB
	lifeline  io.Closer
}

var errNotInstalled = errors.New("is not installed")

// Program finds a program on the path, or where packages put it. It skips the test if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	SkipIfShort(t)
	path, err := find(name)
	if err != nil {
		t.Skip(err)
	}
	return path
}

// SkipIfShort is for a test that starts another program, or takes many seconds.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out servers, browsers and long stories")
	}
}

func find(name string) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	for _, dir := range []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/sbin"} {
		if found, _ := filepath.Glob(filepath.Join(dir, name)); found != nil {
			return slices.Max(found), nil
		}
	}
	return "", fmt.Errorf("%s %w", name, errNotInstalled)
}

const nobody = 65534

// command prepares a program to run in the server's folder. Neither database will run as root.
func (s *server) command(name string, args ...string) *exec.Cmd {
	c := exec.Command(name, args...)
	c.Dir = s.dir
	if os.Geteuid() == 0 {
		c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return c
}

func newServer() (*server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	s := &server{port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	s.dir, err = os.MkdirTemp("", "feedgate-test-")
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(s.dir, nobody, nobody)
	}
	return s, err
}

// start runs the set-up and then the server, under a shell that ends it when the test binary does, however that ends.
func (s *server) start(setUp, serve []string, signal, driver, dsn string) (err error) {
	for _, args := range [][]string{setUp, serve} {
		if args[0], err = find(args[0]); err != nil {
			return errors.Join(err, os.Remove(s.dir))
		}
	}
	if out, err := s.command(setUp[0], setUp[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", setUp[0], err, out)
	}
	script := `"$@" >log 2>&1 & cat; kill -` + signal + ` $!; wait; rm -r "$0"`
	shell := s.command("sh", append([]string{"-c", script, s.dir}, serve...)...)
	if s.lifeline, err = shell.StdinPipe(); err != nil {
		return err
	}
	if err := shell.Start(); err != nil {
		return err
	}
	if s.admin, err = sql.Open(driver, dsn); err != nil {
		return err
	}
	for deadline := time.Now().Add(time.Minute); s.admin.Ping() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
			return fmt.Errorf("%s did not start:\n%s", serve[0], log)
		}
	}
	return nil
}

// database makes a database on a server that is started at the first call.
func database(t testing.TB, started func() (*server, error)) (s *server, name string) {
	t.Helper()
	SkipIfShort(t)
	s, err := started()
	if errors.Is(err, errNotInstalled) {
		t.Skip(err)
	}
	name = UniqueName()
	if err == nil {
		_, err = s.admin.Exec("CREATE DATABASE " + name)
	}
	if err != nil {
		t.Fatal(err)
	}
	return s, name
}

func (s *server) postgresURL(database string) string {
	return "postgres://feedgate:s3cr3t-pw@127.0.0.1:" + s.port + "/" + database + "?sslmode=disable"
}

var postgres = sync.OnceValues(func() (*server, error) {
	s, err := newServer()
	if err != nil {
		return nil, err
	}
	return s, s.start([]string{"initdb", "-D", "data", "-A", "trust", "-U", "feedgate", "-E", "UTF8", "--locale=C", "--no-sync"},
		[]string{"postgres", "-D", "data", "-p", s.port, "-h", "127.0.0.1", "-k", "", "-F", "-N", "300",
			"-c", "shared_preload_libraries=pg_stat_statements", "-c", "full_page_writes=off", "-c", "jit=off"},
		"QUIT", "pgx", s.postgresURL("postgres"))
})

func openPostgres(t testing.TB) *Database {
	t.Helper()
	s, name := database(t, postgres)
	url := s.postgresURL(name)
	return &Database{connect(t, "pgx", url+"&default_query_exec_mode=simple_protocol"), manifests.Postgres, url, "public"}
}

// As connects to the same database as another user, who has no password. On Snowflake, it takes that role.
func (d *Database) As(t testing.TB, user string) *Database {
	t.Helper()
	if d.Dialect == manifests.Snowflake {
		return snowflakeAt(t, d.URL+"&role="+user, d.Schema)
	}
	other := *d
	if d.Dialect == manifests.Postgres {
		other.URL = "postgres://" + user + d.URL[len("postgres://feedgate"):]
		other.DB = connect(t, "pgx", other.URL+"&default_query_exec_mode=simple_protocol")
		return &other
	}
	s, _ := mariaDB()
	other.URL = "mysql://" + user + "@127.0.0.1:" + s.port + "/" + d.Schema
	other.DB = connect(t, "mysql", s.mariaDSN(user, d.Schema))
	return &other
}

// mariaDSN lets the tests quote names alike on every engine. The gate's own connections have the default mode.
func (s *server) mariaDSN(user, database string) string {
	return user + "@tcp(127.0.0.1:" + s.port + ")/" + database + "?sql_mode='ANSI_QUOTES,STRICT_ALL_TABLES'"
}

var mariaDB = sync.OnceValues(func() (*server, error) {
	s, err := newServer()
	if err != nil {
		return nil, err
	}
	options := []string{
		"--no-defaults", "--datadir=" + filepath.Join(s.dir, "data"), "--innodb-log-file-size=8M", "--innodb-flush-method=nosync",
	}
	setUp := slices.Concat([]string{"mariadb-install-db"}, options, []string{"--auth-root-authentication-method=normal", "--skip-test-db"})
	serve := slices.Concat([]string{"mariadbd"}, options, []string{
		"--bind-address=127.0.0.1", "--port=" + s.port, "--socket=" + filepath.Join(s.dir, "socket"),
		"--character-set-server=utf8mb4", "--skip-name-resolve", "--debug-no-sync",
	})
	return s, s.start(setUp, serve, "KILL", "mysql", s.mariaDSN("root", ""))
})

func openMariaDB(t testing.TB) *Database {
	t.Helper()
	_, name := database(t, mariaDB)
	return (&Database{Dialect: manifests.MySQL, Schema: name}).As(t, "root")
}
