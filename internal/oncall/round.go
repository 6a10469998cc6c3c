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
	backlogTime   = time.Second             // how long a command that has finished goes on with alerts that are not its own
	shutdownGrace = 1500 * time.Millisecond // how long alerts are still sent after a signal to stop
)

// A Round is the delivery that goes with one command. It sends the command's own alerts, and as many others as cost no time.
type Round struct {
	service Service
	feeds   []string
	first   int64 // the number of the first alert that the command may queue
}

// NewRound is called before a command on the feeds raises any alert.
func (s Service) NewRound(ctx context.Context, feeds []string) (Round, error) {
	first, err := s.nextAlertSeq(ctx)
	return Round{s, feeds, first}, err
}

func (s Service) nextAlertSeq(ctx context.Context) (seq int64, err error) {
	err = s.Ledger.View(ctx, func(tx *ledger.Tx) (err error) {
		seq, err = tx.NextAlertSeq()
		return err
	})
	return seq, err
}

// owns reports whether an alert is one that the command queued, or a page on its feeds that still stands.
func (r Round) owns(q *ledger.QueuedAlert, a alerts.Alert) bool {
	return q.Seq >= r.first || a.Band == grader.Stop && slices.Contains(r.feeds, a.Feed)
}

// Start delivers beside the rest of the command's work. Finish waits for that, and sends what has been queued meanwhile.
func (r Round) Start(ctx context.Context) (finish func() ([]Attempt, error)) {
	sending, stop := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, stop) })
	var hurried atomic.Bool
	p := pass{skips: func(q *ledger.QueuedAlert, a alerts.Alert) bool { return hurried.Load() && !r.owns(q, a) }}

	next, firstErr := r.service.nextAlertSeq(sending)
	var attempts []Attempt
	done := make(chan struct{})
	go func() {
		defer close(done)
		if firstErr == nil {
			attempts, firstErr = r.service.deliver(sending, p)
		}
	}()
	return func() ([]Attempt, error) {
		defer stop()
		defer forget()
		defer time.AfterFunc(backlogTime, func() { hurried.Store(true) }).Stop()
		<-done
		if firstErr != nil {
			return attempts, firstErr
		}
		latest, err := r.service.nextAlertSeq(sending)
		if err != nil || latest == next {
			return attempts, err
		}
		more, err := r.service.deliver(sending, p)
		return append(attempts, more...), err
	}
}
