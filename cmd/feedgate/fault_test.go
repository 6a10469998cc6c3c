package main

import (
	"bufio"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// Each fault strikes the ledger while a feed is held, and returns how to mend it.
// Those that concern one process only are set on it.
var ledgerFaults = map[string]struct {
	says   string
	strike func(s *site, run *exec.Cmd) (mend func())
}{
	"the disk is full": {"free some disk space", func(_ *site, run *exec.Cmd) func() {
		run.Env = append(run.Env, "DISK_IS_FULL=1")
		return func() {}
	}},
	"no file can be written": {"hint: ", func(_ *site, run *exec.Cmd) func() {
		run.Path, run.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 0; exec "$@"`, "sh"}, run.Args...)
		return func() {}
	}},
	"read-only": {"may write to it", func(s *site, _ *exec.Cmd) func() { // by its header, since root ignores permissions
		return s.overwriteLedger(18, "\x03")
	}},
	"corrupt header": {"restore it from a backup", func(s *site, _ *exec.Cmd) func() { return s.overwriteLedger(0, "not SQLite") }},
	"corrupt pages": {"restore it from a backup", func(s *site, _ *exec.Cmd) func() {
		return s.overwriteLedger(4096, strings.Repeat("\xff", 40_000))
	}},
	"locked": {"another process is holding it", func(s *site, _ *exec.Cmd) func() {
		other, err := sql.Open("sqlite", s.path(".feedgate/ledger.db"))
		if err == nil {
			_, err = other.Exec("BEGIN IMMEDIATE")
		}
		if err != nil {
			s.Fatal(err)
		}
		return func() { _ = other.Close() }
	}},
}

func (s *site) overwriteLedger(offset int, with string) (restore func()) {
	const name = ".feedgate/ledger.db"
	was := s.read(name)
	s.write(name, was[:offset]+with+was[offset+len(with):])
	return func() { s.write(name, was) }
}

func TestALedgerThatFailsLetsNoLoadPass(t *testing.T) {
	testbed.SkipIfShort(t)
	t.Parallel()
	for name, fault := range ledgerFaults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			s.write("policy.toml", "[feeds.held]\nsource = { file = 'held.csv' }\nprimary_key = ['a']\n"+
				"[feeds.fine]\nsource = { file = 'fine.csv' }"+pager)
			s.write("held.csv", "a\n1\n1\n")
			var names []string // enough for the ledger to need more room
			for i := range 500 {
				names = append(names, fmt.Sprint("column_", i))
			}
			s.write("fine.csv", strings.Join(names, ",")+"\n"+strings.Repeat("1,", 499)+"1\n")
			s.want(1, "check", "held")
			s.inbox.Take()

			run := s.process("check", "fine")
			mend := fault.strike(s, run)
			out, _ := run.CombinedOutput()
			if run.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), fault.says) {
				t.Errorf("exit code %d, want 2 and %q:\n%s", run.ProcessState.ExitCode(), fault.says, out)
			}
			if got := s.inbox.Take(); len(got) != 1 || !strings.HasPrefix(got[0].Headline, "CANNOT CHECK") {
				t.Errorf("got the alerts %v", got)
			}

			mend()
			s.want(0, "check", "fine")
			s.want(1, "check", "held")
			if len(s.inbox.Take()) > 0 {
				t.Error("the hold was forgotten, and paged again")
			}
		})
	}
}

func TestAConnectionThatDropsMidQueryHoldsTheLoad(t *testing.T) {
	t.Parallel()
	c, db := &crasher{site: newSite(t), left: -1, hangUp: true}, testbed.Open(t, manifests.Postgres)
	c.write("policy.toml", "lineage.views = ['w']\nconnections.w.url = '"+c.via(db.URL)+"'\n"+
		"[feeds.f]\nsource = { connection = 'w', table = 't' }\nprimary_key = ['a']")
	db.Must(t, "CREATE TABLE t AS SELECT 1 AS a FROM generate_series(1, 2)")
	codes := map[int]int{}
	for step, more := 1, true; more; step++ {
		var code int
		code, more = c.crash(step, false, "check")
		codes[code]++
	}
	if len(codes) != 2 || codes[1] == 0 || codes[2] < 3 {
		t.Errorf("exit codes, and how often: %v", codes)
	}
}

func TestASignalDuringTheLoadIsPassedOnAndRecordsNoLoad(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("policy.toml", "[feeds.f]\nsource = { file = 'f.csv' }")
	s.write("f.csv", "a\n1\n")
	run := s.process("check", "--", "sh", "-c", `trap 'touch tidied; exit 1' TERM; echo started; while sleep 0.05; do :; done`)
	run.Env = os.Environ() // for the real main
	out, _ := run.StdoutPipe()
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(out); lines.Scan() && lines.Text() != "started"; {
		continue
	}
	_ = run.Process.Signal(syscall.SIGTERM)
	_ = run.Wait()
	if _, err := os.Stat(s.path("tidied")); err != nil || run.ProcessState.ExitCode() != 3 {
		t.Errorf("exit code %d, and the load's own trap: %v", run.ProcessState.ExitCode(), err)
	}
	if out := s.want(0, "check"); !strings.Contains(out, "First inspection") {
		t.Errorf("the baseline advanced:\n%s", out)
	}
}
