package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"modernc.org/sqlite"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// injectFaults has the process killed just before the SQLite commit that $DIE_AT_COMMIT counts to.
// With $DISK_IS_FULL, no SQLite file can grow.
func injectFaults() {
	var left atomic.Int64
	n, _ := strconv.ParseInt(os.Getenv("DIE_AT_COMMIT"), 10, 64)
	left.Store(n)
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, _ string) error {
		if os.Getenv("DISK_IS_FULL") != "" {
			_, err := conn.ExecContext(context.Background(), "PRAGMA max_page_count = 1", nil)
			return err
		}
		conn.(sqlite.HookRegisterer).RegisterCommitHook(func() int32 {
			if left.Add(-1) == 0 {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
			return 0
		})
		return nil
	})
}

// A crasher stops a command at its nth step: a message to a server, or a commit to SQLite.
type crasher struct {
	*site
	hangUp bool // drop the connection, rather than kill the process

	mu      sync.Mutex
	left    int
	running *exec.Cmd
}

// via returns a URL whose messages count as steps.
func (c *crasher) via(url string) string {
	if strings.HasPrefix(url, "sqlite:") {
		return url
	}
	return testbed.Proxy(c, url, func([]byte) bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.left--
		if c.left == 0 && !c.hangUp {
			_ = c.running.Process.Kill() // and what it last sent still arrives
		}
		return c.left != 0 || !c.hangUp
	})
}

// crash runs a command, and reports its exit code and whether it got as far as the step.
func (c *crasher) crash(step int, atCommit bool, args ...string) (code int, reached bool) {
	c.mu.Lock()
	c.running, c.left = c.process(args...), step
	if atCommit {
		c.running.Env, c.left = append(c.running.Env, fmt.Sprint("DIE_AT_COMMIT=", step)), -1
	}
	err := c.running.Start()
	c.mu.Unlock()
	if err != nil {
		c.Fatal(err)
	}
	_ = c.running.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	code = c.running.ProcessState.ExitCode()
	reached, c.left = code < 0 || !atCommit && c.left <= 0, -1
	return code, reached
}

func TestAppendSurvivesACrashAtEachStep(t *testing.T) {
	testbed.EachServer(t, testbed.Servers, func(t *testing.T, db *testbed.Database) {
		c := &crasher{site: newSite(t), left: -1}
		c.write("policy.toml", stagePolicy(c.via(db.URL)))
		db.Must(t, "CREATE TABLE stage (n int)", "INSERT INTO stage VALUES (0), (0)")
		c.want(0, "append", "f")
		loads := 1
		for _, c.hangUp = range []bool{false, true} {
			// The Snowflake driver sends a request again for a dropped connection, which TestSnowflakeCatalogueInEveryMood covers.
			canHangUp := db.Dialect == manifests.Postgres || db.Dialect == manifests.MySQL
			for step, more := 1, !c.hangUp || canHangUp; more; step++ {
				db.Must(t, fmt.Sprintf("ALTER TABLE stage ADD COLUMN c%d int", loads), fmt.Sprint("UPDATE stage SET n = ", loads))
				_, more = c.crash(step, db.Dialect == manifests.SQLite, "append", "f")
				c.want(0, "append", "f")
				loads++
				if db.Text(t, "SELECT count(*), count(DISTINCT n) FROM target") != fmt.Sprint(2*loads, "|", loads) {
					t.Fatalf("after a crash at step %d, the rows are\n%s", step, db.Text(t, "SELECT n FROM target"))
				}
			}
		}
		t.Logf("%d crashes", loads)
		if loads < 4 {
			t.Error("too few steps were reached")
		}
	})
}

// Each round takes a new feed through a hold, a reminder and a clearance, and crashes each command at the same step.
func TestNoHoldOrAlertIsLostInACrash(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"sqlite killed", "postgres killed", "postgres hung up on"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := &crasher{site: newSite(t), left: -1, hangUp: strings.Contains(name, "hung")}
			onSQLite, head := strings.HasPrefix(name, "sqlite"), ""
			if !onSQLite {
				head = "ledger = '" + c.via(testbed.Open(t, manifests.Postgres).URL) + "'\n"
			}
			hook := "\n[alerts.hook]\ntype = 'webhook'\nsecret = '" + testbed.SigningSecret + "'\n" +
				"url = '" + c.via(c.inbox.URL) + "/webhook/hook'\n"
			c.write("f.csv", "a\n1\n1\n")
			for step, more := 1, true; more; step++ {
				feed := fmt.Sprint("f", step)
				c.write("policy.toml", head+"[feeds."+feed+"]\nsource = { file = 'f.csv' }\nprimary_key = ['a']"+hook)
				more = c.holdRemindAndClear(feed, step, onSQLite)
				c.want(0, "check")
				if !more && step < 4 {
					t.Error("too few steps were reached")
				}
			}
		})
	}
}

// holdRemindAndClear reports whether any of the commands got as far as the step.
func (c *crasher) holdRemindAndClear(feed string, step int, atCommit bool) (anyReached bool) {
	for _, stage := range []struct {
		args []string
		code int
		sent string
	}{
		{[]string{"check", "--", "touch", c.path("loaded")}, 1, "STOP"},
		{[]string{"notify"}, 0, "STILL HELD"},
		{[]string{"clear", feed, "--by", "ana", "--reason", "agreed"}, 0, "ALL CLEAR"},
	} {
		c.now = c.now.Add(4 * time.Hour)
		code, reached := c.crash(step, atCommit, stage.args...)
		anyReached = anyReached || reached
		c.now = c.now.Add(time.Minute) // by which a dead worker's claim has lapsed
		c.want(stage.code, stage.args...)
		ids := map[string]bool{}
		for _, m := range c.inbox.Take() {
			if strings.HasPrefix(m.Headline, stage.sent) {
				ids[m.Key] = true
			}
		}
		_, err := os.Stat(c.path("loaded"))
		passed := err == nil || code == 0 && stage.code != 0
		if len(ids) != 1 || passed {
			c.Fatalf("%s, stopped at step %d: exit code %d, %d alerts, and the load: %v", stage.args[0], step, code, len(ids), err)
		}
	}
	return anyReached
}
