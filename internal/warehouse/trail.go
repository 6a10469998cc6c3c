package warehouse

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/feedgate/feedgate/internal/problem"
)

// A trail is how far an append has come. It is kept apart, since it must be read even when the append has stopped answering.
type trail struct {
	mu         sync.Mutex
	waitingFor string
	done       []string // the DDL that no rollback undoes
	running    string   // such DDL, whose end has not been heard of
	committing bool
}

// What an append can be waiting for.
const (
	behindAppend = "another append into it has not finished"
	behindLock   = "another session holds a lock that the append needs, as a long query does"
)

// wait notes what the append is waiting for, and returns what that was before.
func (t *trail) wait(cause string) (was string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	was, t.waitingFor = t.waitingFor, cause
	return was
}

func (t *trail) begin(ddl string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.running = ddl
}

// end notes how the running DDL ended, if the server has said.
func (t *trail) end(succeeded, answered bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if succeeded && t.running != "" {
		t.done = append(t.done, t.running)
	}
	if succeeded || answered {
		t.running = ""
	}
}

func (t *trail) changes() []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.done)
}

func (t *trail) commit(committing bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.committing = committing
}

func (t *trail) isCommitting() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.committing
}

// explain adds to an append's error what it was waiting for, and what it has left behind.
func (t *trail) explain(d *DB, job Append, err error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.committing:
		return problem.New("%w, during the commit, so the rows may or may not be in", err).Try("run again; the retry appends them only if they are not")
	case errors.Is(err, errNoAnswer) && t.waitingFor != "":
		err = problem.At(d.place(), "%s could not be loaded within %s: %s", job.Target, d.queryTimeout, t.waitingFor).
			Try("run again when that has ended, or raise query_timeout under [connections.%s] to wait longer", d.Name)
	}
	err = Leaving(err, t.done)
	if t.running != "" {
		err = fmt.Errorf("%w. This was cancelled, unless it had just finished: %s", err, t.running)
	}
	return err
}

// Leaving adds to an append's error the changes to the target that it could not take back.
func Leaving(err error, ddl []string) error {
	if len(ddl) == 0 {
		return err
	}
	return fmt.Errorf("%w. The target keeps these changes: %s", err, strings.Join(ddl, "; "))
}
