package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// stagePolicy is a policy whose one feed, f, is appended from stage to target. More keys of the feed may follow it.
func stagePolicy(url string) string {
	return "connections.w.url = '" + url + "'\n[feeds.f]\n" +
		"source = { connection = 'w', table = 'stage' }\ntarget = { connection = 'w', table = 'target' }\n"
}

// verdict runs a command on one feed, and returns its exit code and its JSON, which is empty if it printed none.
func (s *site) verdict(args ...string) (code int, v gate.FeedVerdict, out string) {
	s.Helper()
	code, out = s.run(append(args, "--format", "json")...)
	var all struct{ Feeds []gate.FeedVerdict }
	if start := strings.Index("\n"+out, "\n{\n"); start >= 0 {
		if err := json.NewDecoder(strings.NewReader(out[start:])).Decode(&all); err != nil {
			s.Fatalf("%v in\n%s", err, out)
		}
		v = all.Feeds[0]
	}
	return code, v, out
}

// A meddler changes the stage, from a session of its own, just before the gate's nth message to the server.
type meddler struct {
	db         *testbed.Database
	mu         sync.Mutex
	left       int
	statements []string
	done       chan error
}

func (m *meddler) step([]byte) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.left--
	if m.left != 0 {
		return true
	}
	statements, done := m.statements, make(chan error, 1)
	finished := make(chan struct{})
	go func() {
		defer close(finished)
		var err error
		for i := 0; i < len(statements) && err == nil; i++ {
			_, err = m.db.Exec(statements[i])
		}
		done <- err
	}()
	select {
	case <-finished:
	case <-time.After(50 * time.Millisecond): // it is waiting for the gate's locks
	}
	m.done = done
	return true
}

func (m *meddler) arm(step int, statements []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.left, m.statements, m.done = step, statements, nil
}

// disarm waits for the change, and reports whether the gate got as far as the step.
func (m *meddler) disarm(t *testing.T) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.left = -1
	if m.done == nil {
		return false
	}
	if err := <-m.done; err != nil {
		t.Fatal(err)
	}
	return true
}

// SQLite has no messages. Package enginetest changes its stage between the check and the append.
func TestAppendMovesTheCheckedRowsWhateverHappensToTheStage(t *testing.T) {
	t.Parallel()
	for _, engine := range []manifests.Dialect{manifests.Postgres, manifests.MySQL, manifests.Snowflake} {
		for name, change := range map[string][]string{
			"truncate": {emptyStage(engine)},
			"update":   {"UPDATE stage SET id = 1"},
			"insert":   {"INSERT INTO stage VALUES (1, 'I', 0), (1, 'D', 0)"},
			"replace":  {"DROP TABLE stage", createStage, "INSERT INTO stage VALUES (7, 'I', 0), (8, 'I', 0), (9, 'D', 0)"},
		} {
			t.Run(string(engine)+" "+name, func(t *testing.T) {
				t.Parallel()
				changeStageAtEachStep(t, testbed.Open(t, engine), change, uint64(len(name)))
			})
		}
	}
}

const createStage = "CREATE TABLE stage (id int, op varchar(1), n int)"

func emptyStage(engine manifests.Dialect) string {
	if engine == manifests.Snowflake { // whose stand-in cannot truncate
		return "DELETE FROM stage"
	}
	return "TRUNCATE stage"
}

func changeStageAtEachStep(t *testing.T, db *testbed.Database, change []string, seed uint64) {
	s, random := newSite(t), rand.New(rand.NewPCG(13, seed))
	m := &meddler{db: db, left: -1}
	policy := stagePolicy(testbed.Proxy(t, db.URL, m.step)) + "primary_key = ['id']\n"
	db.Must(t, createStage, strings.Replace(createStage, "stage", "target", 1))
	refusals := 0
	for step, more := 1, true; more; step++ {
		s.write("policy.toml", policy+[]string{"", "where = \"op <> 'D'\""}[random.IntN(2)])
		fill := fmt.Sprintf("INSERT INTO stage VALUES (1, 'I', %d), (2, 'I', 0), (3, 'D', 0)", random.IntN(1e6))
		db.Must(t, emptyStage(db.Dialect), "DELETE FROM target", fill)
		before := db.Text(t, "SELECT * FROM stage ORDER BY 1, 2")

		m.arm(step, change)
		code, v, out := s.verdict("append", "f", "--load-id", fmt.Sprint("run", step))
		more = m.disarm(t)

		loaded, after := db.Text(t, "SELECT * FROM target ORDER BY 1, 2"), db.Text(t, "SELECT * FROM stage ORDER BY 1, 2")
		if problem := describes(code, v, loaded, before, after); problem != "" {
			t.Fatalf("at message %d, %s. The target has\n%s\n%s", step, problem, loaded, out)
		}
		if code == gate.ExitLoadFailed {
			refusals++
		}
	}
	if refusals == 0 {
		t.Error("no change fell between the check and the insert")
	}
}

// describes says what is wrong with the outcome of an append, or "".
func describes(code int, v gate.FeedVerdict, loaded, before, after string) string {
	count := int64(len(strings.Fields(loaded)))
	switch {
	case code != 0 && loaded != "":
		return "rows moved despite the exit code"
	case code != 0:
		return ""
	case v.Appended.Already || v.Appended.Rows != count:
		return "the verdict counts other rows"
	case count == 0 && (len(v.Findings) == 0 || v.Findings[0].Rule != "empty-delivery"):
		return "nothing moved, and the verdict does not say so"
	case count > 0 && loaded != before && loaded != after:
		return "the stage never had these rows"
	case strings.Count("\n"+loaded, "\n1|I") > 1:
		return "a repeated key moved"
	case *v.Rows != count && *v.Rows != int64(strings.Count(loaded, "|I|")):
		return "other rows were checked"
	}
	return ""
}
