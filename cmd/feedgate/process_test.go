package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

func fileSite(t *testing.T, head string) *site {
	s := newSite(t)
	s.write("policy.toml", head+"\n[feeds.f]\nsource = { file = 'f.csv' }\nprimary_key = ['a']\n")
	s.write("f.csv", "a\n1\n")
	return s
}

// start runs the real main in a session of its own, as a scheduler would.
func (s *site) start(args ...string) (run *exec.Cmd, stdout io.Reader) {
	run = s.process(args...)
	run.Env, run.SysProcAttr = os.Environ(), &syscall.SysProcAttr{Setsid: true}
	stdout, err := run.StdoutPipe()
	if err == nil {
		err = run.Start()
	}
	if err != nil {
		s.Fatal(err)
	}
	return run, stdout
}

func TestNoPartOfTheLoadOutlivesTheGate(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		s := fileSite(t, "")
		run, stdout := s.start("check", "--", "sh", "-c", `trap '' TERM; sleep 3600 & sleep 0.2; touch started; wait`)
		eventually(t, "the load starts", func() bool { _, err := os.Stat(s.path("started")); return err == nil })
		_ = run.Process.Signal(signal)
		_, _ = io.Copy(io.Discard, stdout) // which ends when the last process that holds the pipe does
		if run.Wait() == nil {
			t.Errorf("exit code 0 after %s", signal)
		}
	}
}

func TestAKeywordStringIsAPostgresLedger(t *testing.T) {
	t.Parallel()
	db := testbed.Open(t, manifests.Postgres)
	u, _ := url.Parse(db.URL)
	dsn := fmt.Sprintf("host=127.0.0.1 port=%s user=feedgate password=s3cr3t-pw dbname=%s", u.Port(), u.Path[1:])
	s := fileSite(t, "ledger = '"+dsn+"'")
	s.want(0, "check")
	if files, _ := filepath.Glob(s.path("*s3cr3t*")); files != nil || db.Text(t, "SELECT name FROM feedgate_feeds") != "f" {
		t.Errorf("the ledger is not on the server; files: %v", files)
	}
	for _, broken := range []string{dsn + "_gone", dsn + " sslmode=s3cr3t-pw"} {
		if out := fileSite(t, "ledger = '"+broken+"'").want(2, "check"); strings.Contains(out, "s3cr3t") {
			t.Errorf("the password was printed:\n%s", out)
		}
	}
}

func TestAMuteLedgerIsNotBlamedOnAnotherProcess(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer mute.Close()
	s := fileSite(t, "ledger = 'postgres://gate@"+mute.Addr().String()+"/ledger?connect_timeout=1'")
	if out := s.want(2, "check"); !strings.Contains(out, "hint: its server does not answer") {
		t.Error(out)
	}
}

// A fullDisk takes nothing.
type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAResultThatCannotBeWrittenIsNoSuccess(t *testing.T) {
	t.Parallel()
	unshareFlags()
	s := fileSite(t, "")
	withLoad := "check -- touch " + s.path("loaded")
	for _, command := range []string{"check", "check --format json", "status", "history --format json", "refs", "report -o -", withLoad} {
		var stderr strings.Builder
		a := &app{stdout: fullDisk{}, stderr: &stderr, now: time.Now}
		code := a.run(context.Background(), append([]string{"feedgate", "--policy", s.path("policy.toml")}, strings.Fields(command)...))
		if _, err := os.Stat(s.path("loaded")); code != 2 || err == nil || !strings.Contains(stderr.String(), "could not be written") {
			t.Errorf("feedgate %s: exit code %d\n%s", command, code, &stderr)
		}
	}
}

// A slowHook is a destination that counts its requests, and answers as it is told to.
type slowHook struct {
	requests atomic.Int64
	delay    atomic.Int64 // it is down while this is negative
}

func (h *slowHook) policy(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		delay := time.Duration(h.delay.Load())
		_, _ = io.Copy(io.Discard, r.Body)
		h.requests.Add(1)
		if delay < 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	return "alerts.hook = { type = 'webhook', url = '" + server.URL + "' }\n"
}

func TestAKilledSendersAlertIsTakenOverAtOnce(t *testing.T) {
	t.Parallel()
	hook := &slowHook{}
	s := fileSite(t, hook.policy(t))
	s.write("f.csv", "a\n1\n1\n")
	hook.delay.Store(int64(time.Hour))
	run, _ := s.start("check")
	eventually(t, "the page is sent", func() bool { return hook.requests.Load() == 1 })
	_ = run.Process.Kill()
	_ = run.Wait()
	hook.delay.Store(0)
	s.now = time.Now()
	if !strings.Contains(s.want(0, "notify"), "hook: sent") {
		t.Error("the page is still claimed")
	}
}

func TestOthersAlertsDoNotHoldUpACheck(t *testing.T) {
	t.Parallel()
	hook := &slowHook{}
	head := hook.policy(t)
	for i := range 10 {
		head += fmt.Sprintf("feeds.old%d = { source = { file = 'old.csv' }, primary_key = ['a'] }\n", i)
	}
	s := fileSite(t, head)
	s.write("old.csv", "a\n1\n1\n")
	hook.delay.Store(-1)
	s.want(1, "check", "old*")

	hook.delay.Store(int64(1500 * time.Millisecond))
	hook.requests.Store(0)
	s.want(0, "check", "f")
	if hook.requests.Load() > 2 {
		t.Errorf("a clean check waited for %d alerts", hook.requests.Load())
	}
	// Its own page does not wait behind them.
	s.write("f.csv", "a\n1\n1\n")
	s.want(1, "check", "f")
	if out := s.want(0, "status"); strings.Contains(out, "verdict on f ") || !strings.Contains(out, "verdict on old9") {
		t.Error(out)
	}
}
