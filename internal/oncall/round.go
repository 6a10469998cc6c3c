package oncall

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
)

const (
	backlogTime = time.Second             // how long a command that has finished goes on with alerts that are not its own
	lastWords   = 1500 * time.Millisecond // how long alerts are still sent after a signal to stop
)

// A Round is the delivery that goes with one command. It sends the command's own alerts, and as many others as cost no time.
type Round struct {
	service Service
	feeds   []string
	first   int64 // the number of the first letter that the command may post
}

// NewRound is called before a command on the feeds raises any alert.
func (s Service) NewRound(ctx context.Context, feeds []string) (Round, error) {
	first, err := s.nextLetter(ctx)
	return Round{s, feeds, first}, err
}

func (s Service) nextLetter(ctx context.Context) (seq int64, err error) {
	err = s.Ledger.View(ctx, func(tx *ledger.Tx) (err error) { seq, err = tx.NextLetter(); return err })
	return seq, err
}

// owns reports whether a letter is one that the command posted, or a page on its feeds that still stands.
func (r Round) owns(l *ledger.QueuedAlert, a alerts.Alert) bool {
	return l.Seq >= r.first || a.Band == grader.Stop && slices.Contains(r.feeds, a.Feed)
}

// Start delivers beside the rest of the command's work. Finish waits for that, and sends what has been posted meanwhile.
func (r Round) Start(ctx context.Context) (finish func() ([]Attempt, error)) {
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(lastWords, stop) })
	var hurried atomic.Bool
	p := pass{skips: func(l *ledger.QueuedAlert, a alerts.Alert) bool { return hurried.Load() && !r.owns(l, a) }}

	next, err := r.service.nextLetter(sending)
	var attempts []Attempt
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err == nil {
			attempts, err = r.service.deliver(sending, p)
		}
	}()
	return func() ([]Attempt, error) {
		defer stop()
		defer forget()
		defer time.AfterFunc(backlogTime, func() { hurried.Store(true) }).Stop()
		if <-done; err != nil {
			return attempts, err
		}
		if now, err := r.service.nextLetter(sending); err != nil || now == next {
			return attempts, err
		}
		more, err := r.service.deliver(sending, p)
		return append(attempts, more...), err
	}
}
