package warehouse

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/feedgate/feedgate/internal/problem"
)

// appendProgress is how far an append has come. It is kept apart, since it must be read even when the append has stopped answering.
type appendProgress struct {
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

// setWaiting notes what the append is waiting for, and returns what that was before.
func (p *appendProgress) setWaiting(cause string) (was string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	was, p.waitingFor = p.waitingFor, cause
	return was
}

func (p *appendProgress) startDDL(ddl string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running = ddl
}

// endDDL notes how the running DDL ended, if the server has said.
func (p *appendProgress) endDDL(succeeded, answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if succeeded && p.running != "" {
		p.done = append(p.done, p.running)
	}
	if succeeded || answered {
		p.running = ""
	}
}

func (p *appendProgress) committedDDL() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.done)
}

func (p *appendProgress) setCommitting(committing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.committing = committing
}

func (p *appendProgress) isCommitting() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.committing
}

// explain adds to an append's error what it was waiting for, and what it has left behind.
func (p *appendProgress) explain(d *DB, job Append, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.committing:
		return problem.New("%w, during the commit, so the rows may or may not be in", err).
			Try("run again; the retry appends them only if they are not")
	case errors.Is(err, errNoAnswer) && p.waitingFor != "":
		err = d.problem("%s could not be loaded within %s: %s", job.Target, d.queryTimeout, p.waitingFor).
			Try("run again when that has ended, or raise query_timeout under [connections.%s] to wait longer", d.Name)
	}
	err = Leaving(err, p.done)
	if p.running != "" {
		err = fmt.Errorf("%w. This was cancelled, unless it had just finished: %s", err, p.running)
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
