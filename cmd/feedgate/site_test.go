package main

import (
	"bytes"
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// A site is a folder with a policy, a clock that the test sets, and the alert services.
type site struct {
	testing.TB
	dir   string
	now   time.Time
	inbox *testbed.Inbox
}

func newSite(t testing.TB) *site {
	return &site{t, t.TempDir(), time.Date(2027, 1, 4, 10, 0, 0, 0, time.UTC), testbed.NewInbox(t)}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

// write makes a file. In it, $INBOX is the alert services' URL.
func (s *site) write(name, text string) {
	s.Helper()
	if err := os.MkdirAll(filepath.Dir(s.path(name)), 0o755); err != nil {
		s.Fatal(err)
	}
	if err := os.WriteFile(s.path(name), []byte(strings.ReplaceAll(text, "$INBOX", s.inbox.URL)), 0o644); err != nil {
		s.Fatal(err)
	}
}

func (s *site) read(name string) string {
	s.Helper()
	data, err := os.ReadFile(s.path(name))
	if err != nil {
		s.Fatal(err)
	}
	return string(data)
}

// run runs a command within this process, and returns its exit code and all that it printed.
func (s *site) run(args ...string) (int, string) {
	unshareFlags()
	var out bytes.Buffer
	a := &app{stdin: strings.NewReader(""), stdout: &out, stderr: &out, now: func() time.Time { return s.now }}
	return a.run(context.Background(), append([]string{"feedgate", "--policy", s.path("policy.toml")}, args...)), out.String()
}

// want is run for a command whose exit code is known.
func (s *site) want(code int, args ...string) string {
	s.Helper()
	got, out := s.run(args...)
	if got != code {
		s.Fatalf("feedgate %s: exit code %d, want %d\n%s", strings.Join(args, " "), got, code, out)
	}
	return out
}

// process prepares a command as a process of its own.
func (s *site) process(args ...string) *exec.Cmd {
	c := exec.Command("feedgate", args...) // which TestMain has put on the path
	c.Dir, c.Env = s.dir, append(os.Environ(), "NOW="+s.now.Format("2006-01-02T15:04"))
	return c
}

// onBothLedgers runs a test on each kind of ledger. It is given the line that starts its policy.
func onBothLedgers(t *testing.T, test func(s *site, ledger string)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { test(newSite(t), "") })
	t.Run("postgres", func(t *testing.T) { test(newSite(t), "ledger = '"+testbed.Open(t, manifests.Postgres).URL+"'\n") })
}

const pager = `
[alerts.pager]
type = "pagerduty"
url = "$INBOX/pagerduty/pager"
routing_key = "` + testbed.RoutingKey + `"
`

// An unshared is one of cli's global flags, which it writes to at every run. Only tests run commands side by side.
type unshared struct{ *cli.BoolFlag }

func (f unshared) Apply(set *flag.FlagSet) error { return new(*f.BoolFlag).Apply(set) }

var unshareFlags = sync.OnceFunc(func() {
	cli.HelpFlag, cli.VersionFlag = unshared{cli.HelpFlag.(*cli.BoolFlag)}, unshared{cli.VersionFlag.(*cli.BoolFlag)}
})
