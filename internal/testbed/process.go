package testbed

import (
	"cmp"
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
	"syscall"
	"testing"
	"time"
)

// A process is a server that lives as long as the test binary.
type process struct {
	dir, port string
	admin     *sql.DB
	lifeline  io.Closer // the server ends when this pipe closes, so it must not be collected
	keepsUser bool      // it runs as the tests do, even if that is as root
}

var errNotInstalled = errors.New("is not installed")

// Program finds a program on the path, or where packages put it. It skips the test if there is none.
func Program(t testing.TB, name string) string {
	t.Helper()
	SkipIfShort(t)
	path, err := find("", name)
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

// find looks for a program of the release that scripts/servers has installed or, with no release named, of the system's.
func find(release, name string) (string, error) {
	dirs := []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin", "/usr/sbin"}
	if release != "" {
		home, _ := os.UserHomeDir()
		dirs = []string{"/opt/feedgate-servers/" + release + "/bin", home + "/.cache/feedgate-servers/" + release + "/bin"}
	} else if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	for _, dir := range dirs {
		if found, _ := filepath.Glob(filepath.Join(dir, name)); found != nil {
			return slices.Max(found), nil
		}
	}
	return "", fmt.Errorf("%s %w", cmp.Or(release, name), errNotInstalled)
}

const nobody = 65534

// command prepares a program to run in the server's folder. No database will run as root.
func (p *process) command(name string, args ...string) *exec.Cmd {
	c := exec.Command(name, args...)
	c.Dir = p.dir
	if os.Geteuid() == 0 && !p.keepsUser {
		c.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return c
}

// A recipe says how a server is started. The first word of each command is a program's name.
type recipe struct {
	setUp, serve []string
	signal       string       // that ends it at once
	driver, dsn  string       // of the administrator
	ping         func() error // in their place, for what is no database
}

// start runs the set-up and then the server, under a shell that ends it when the test binary does, however that ends.
func start(release string, recipeFor func(*process) recipe) (*process, error) {
	p, err := newProcess()
	if err != nil {
		return nil, err
	}
	r := recipeFor(p)
	for _, args := range [][]string{r.setUp, r.serve} {
		if args[0] == "sh" {
			continue
		}
		if args[0], err = find(release, args[0]); err != nil {
			return nil, errors.Join(err, os.Remove(p.dir))
		}
	}
	if out, err := p.command(r.setUp[0], r.setUp[1:]...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", r.setUp[0], err, out)
	}
	script := `"$@" >log 2>&1 & cat; kill -` + r.signal + ` $!; wait; rm -r "$0"`
	shell := p.command("sh", append([]string{"-c", script, p.dir}, r.serve...)...)
	if p.lifeline, err = shell.StdinPipe(); err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return p, p.awaitStart(r)
}

func freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "0"
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func newProcess() (p *process, err error) {
	p = &process{port: freePort()}
	p.dir, err = os.MkdirTemp("", "feedgate-test-")
	if err == nil && os.Geteuid() == 0 {
		err = os.Chown(p.dir, nobody, nobody)
	}
	return p, err
}

func (p *process) awaitStart(r recipe) (err error) {
	if r.ping == nil {
		if p.admin, err = sql.Open(r.driver, r.dsn); err != nil {
			return err
		}
		r.ping = p.admin.Ping
	}
	for deadline := time.Now().Add(2 * time.Minute); r.ping() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(p.dir, "log"))
			return fmt.Errorf("%s did not start:\n%s", r.serve[0], log)
		}
	}
	return nil
}

// newDatabase makes a database on a server that is started at the first call.
func newDatabase(t testing.TB, server func() (*process, error)) (p *process, name string) {
	t.Helper()
	p, name = started(t, server), UniqueName()
	_, err := p.admin.Exec("CREATE DATABASE " + name)
	Check(t, err)
	return p, name
}
