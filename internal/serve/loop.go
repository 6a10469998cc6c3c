package serve

import (
	"context"
	"sync"
	"time"

	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
)

// A turn does what is due, and says how long to wait for the next.
type turn func(context.Context, workspace.Workspace) (pause time.Duration, err error)

// A loop repeats a turn, whatever fails.
type loop struct {
	name     string
	patience time.Duration // a turn that takes longer has stalled
	turn     turn
	wake     chan struct{}

	mu    sync.Mutex
	state loopState
}

type loopState struct {
	busySince   time.Time // zero between turns
	lastSuccess time.Time
	failure     error // of the last turn
}

func newLoop(name string, patience time.Duration, t turn) *loop {
	return &loop{name: name, patience: patience, turn: t, wake: make(chan struct{}, 1)}
}

// repeat takes the first turn at once.
func (s *server) repeat(ctx context.Context, l *loop) {
	for ctx.Err() == nil {
		pause := l.takeTurn(ctx, s.policy.workspace(), s.Say)
		select {
		case <-ctx.Done():
		case <-l.wake:
		case <-s.After(pause):
		}
	}
}

// takeTurn warns of a failure only when it is news, so that a night without the ledger is a line or two in the log.
func (l *loop) takeTurn(ctx context.Context, w workspace.Workspace, say func(string)) time.Duration {
	before := l.current()
	l.set(loopState{w.Now(), before.lastSuccess, before.failure})
	pause, err := l.turn(ctx, w)
	after := loopState{lastSuccess: before.lastSuccess, failure: err}
	switch {
	case ctx.Err() != nil:
	case err == nil:
		after.lastSuccess = w.Now()
		if before.failure != nil {
			say("The " + l.name + " loop works again.")
		}
	case before.failure == nil || words.WithoutDigits(before.failure.Error()) != words.WithoutDigits(err.Error()):
		w.Warn(err)
	}
	l.set(after)
	return pause
}

// hurry ends the pause, or the next one if a turn is under way.
func (l *loop) hurry() {
	select {
	case l.wake <- struct{}{}:
	default:
	}
}

func (l *loop) current() loopState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

func (l *loop) set(s loopState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.state = s
}

func (l *loop) hasStalled(now time.Time) bool {
	since := l.current().busySince
	return !since.IsZero() && now.Sub(since) > l.patience
}
