package warehouse

import (
	"context"
	"database/sql/driver"
	"errors"
	"math/rand/v2"
	"time"
)

// Appended is what an append did or, in a dry run, would do.
type Appended struct {
	Rows       int64    `json:"rows"`
	Diverted   int64    `json:"diverted,omitempty"` // the rows that the target's own triggers or rules dropped or put elsewhere
	Updated    int64    `json:"updated,omitempty"`
	Superseded int64    `json:"superseded,omitempty"` // by a newer row of the same key, in the delivery or in the target
	Rejected   int64    `json:"rejected,omitempty"`
	Already    bool     `json:"already_appended"`
	Reused     bool     `json:"load_id_reused,omitempty"`
	Created    bool     `json:"created"`
	LoadID     string   `json:"load_id"`
	Statements []string `json:"sql"`
	Changes    []string `json:"-"` // those of the statements that changed the target's columns
}

// An Extent is how much of a plan is carried out.
type Extent int

// The extents.
const (
	Everything Extent = iota
	OnlyColumns
	OnlySQL // a dry run
)

// Append carries out a plan. The rows and their record commit together, and only if they are the rows that were checked.
// It tries what the plan's obstacles say will fail, unless that could do harm.
func (d *DB) Append(ctx context.Context, p *Plan, extent Extent) (Appended, error) {
	progress := &appendProgress{}
	result, err := within(ctx, d, d.queryTimeout, func(session Session) (Appended, error) {
		s, err := session.forLoading()
		if err != nil {
			return Appended{}, err
		}
		a := appender{loadSession: s, Plan: p, extent: extent, progress: progress}
		defer a.discardConnection()
		err = a.run()
		if s.classify(err) == BadValue {
			err = s.Problem("%s; no row was appended", s.showableError(p.job, err)).Try("%s", nextSteps[BadValue])
		}
		return a.result, err
	})
	if err != nil {
		return Appended{}, progress.explain(d, p.job, err)
	}
	return result, nil
}

type appender struct {
	loadSession
	*Plan
	extent   Extent
	progress *appendProgress
	stale    bool // the plan must be made again
	result   Appended
}

// errPlanStale means that another session changed the target, or loaded it, after the plan was made.
var errPlanStale = errors.New("other sessions keep changing the target")

const maxReplans = 10

func (a *appender) timeouts() Timeouts {
	return Timeouts{Lock: a.db.lockTimeout, Query: a.db.queryTimeout}
}

// run tries until it is neither kept waiting nor overtaken by another session. The session's deadline ends it.
func (a *appender) run() error {
	if err := a.loader.LimitWaits(a.Session, a.timeouts()); err != nil {
		return err
	}
	for replans := 0; ; {
		err := a.attempt()
		if err == nil || a.progress.isCommitting() {
			return err
		}
		a.rollBack()
		switch {
		case errors.Is(err, errPlanStale) && replans < maxReplans:
			replans++
			a.stale = true
		case a.classify(err) == Locked:
			a.progress.setWaiting(behindLock)
			if err := a.pause(); err != nil {
				return err
			}
		default:
			return err
		}
	}
}

func (a *appender) rollBack() {
	_, _ = a.Exec("ROLLBACK")
	_ = a.loader.Unlock(a.Session)
}

// discardConnection closes it, so that no later call inherits its transaction, locks or settings.
func (a *appender) discardConnection() {
	a.rollBack() // the server may notice a closed connection only later
	_ = a.conn.Raw(func(any) error { return driver.ErrBadConn })
}

// pause lets the readers through that queued behind the last attempt.
func (a *appender) pause() error {
	half := a.db.lockTimeout / 2
	select {
	case <-time.After(half + rand.N(half+1)):
		return nil
	case <-a.ctx.Done():
		return a.ctx.Err()
	}
}

func (a *appender) replan() error {
	c, err := a.catalogFor(a.job)
	if err != nil {
		return err
	}
	p, err := a.plan(a.job, c)
	if err != nil {
		return err
	}
	if err := a.checkStanding(p.Standing); err != nil {
		return err
	}
	a.Plan = p
	a.stale = false
	return nil
}

// checkStanding refuses a standing that the verdict did not grade.
func (a *appender) checkStanding(now Standing) error {
	if now == a.Standing || now == NewLoad || now == Retry {
		return nil
	}
	return a.Problem("another load of %s went in after this one was checked, so nothing was appended", a.job.Feed).Try("run again")
}
