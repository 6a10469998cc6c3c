package main

import (
	"database/sql"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// eventually waits for something that another process is about to do.
func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("this never happened: " + what)
		}
	}
}

// A jam is an append that must add a column while a long query is reading its target.
type jam struct {
	*site
	db     *testbed.Database
	reader *sql.Tx
}

func onJams(t *testing.T, connection string, test func(jam)) {
	t.Parallel()
	for _, engine := range []manifests.Dialect{manifests.Postgres, manifests.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			j := jam{site: newSite(t), db: testbed.Open(t, engine)}
			j.write("policy.toml", connection+stagePolicy(j.db.URL)+
				"[feeds.other]\nsource = { connection = 'w', table = 'stage' }\ntarget = { connection = 'w', table = 'other' }")
			j.db.Must(t, "CREATE TABLE target (id int)", "CREATE TABLE stage (id int, note text)", "INSERT INTO stage VALUES (1, 'new')")
			var err error
			if j.reader, err = j.db.Begin(); err == nil {
				_, err = j.reader.Exec("SELECT * FROM target")
			}
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = j.reader.Rollback() }()
			test(j)
		})
	}
}

func (j jam) alterIsQueued() bool {
	query := "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'ALTER%'"
	if j.db.Dialect == manifests.Postgres {
		query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state = 'active' AND query LIKE 'ALTER%'"
	}
	return j.db.Text(j, query) != "0"
}

func TestAnAppendThatWaitsForALockStallsNobody(t *testing.T) {
	onJams(t, "connections.w.lock_timeout = '200ms'\n", func(j jam) {
		run := j.process("append", "f")
		if err := run.Start(); err != nil {
			j.Fatal(err)
		}
		eventually(j, "the ALTER is sent", j.alterIsQueued)
		// Either of these would last as long as the long query, which ends only after them.
		j.db.Must(j, "SELECT * FROM target")
		j.want(0, "append", "other")
		if err := j.reader.Commit(); err != nil {
			j.Fatal(err)
		}
		if err := run.Wait(); err != nil || j.db.Text(j, "SELECT note FROM target") != "new" {
			j.Errorf("the append did not go on: %v", err)
		}
	})
}

func TestAnAppendThatGivesUpLeavesNothingQueued(t *testing.T) {
	onJams(t, "connections.w.lock_timeout = '1h'\n", func(j jam) {
		run := j.process("append", "f")
		run.Env = os.Environ() // for the real main
		if err := run.Start(); err != nil {
			j.Fatal(err)
		}
		eventually(j, "the ALTER is sent", j.alterIsQueued)
		_ = run.Process.Signal(syscall.SIGTERM)
		if err := run.Wait(); run.ProcessState.ExitCode() != 3 {
			j.Errorf("after SIGTERM: %v", err)
		}
		eventually(j, "the ALTER is cancelled", func() bool { return !j.alterIsQueued() })

		const impatient = "lock_timeout = '100ms'\nconnections.w.query_timeout = '4s'"
		j.write("policy.toml", strings.Replace(j.read("policy.toml"), "lock_timeout = '1h'", impatient, 1))
		if out := j.want(3, "append", "f"); !strings.Contains(out, "another session holds a lock") {
			j.Errorf("the cause is not named:\n%s", out)
		}
		eventually(j, "the ALTER is cancelled", func() bool { return !j.alterIsQueued() })
		_ = j.reader.Commit()
		if _, err := j.db.TryText("SELECT note FROM target"); err == nil {
			j.Error("the column was added after all")
		}
	})
}
