package warehouse

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// Appended is what an append did or, in a dry run, would do.
type Appended struct {
	Rows       int64    `json:"rows"`
	Diverted   int64    `json:"diverted,omitempty"` // the rows that the target's own triggers or rules dropped or put elsewhere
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
	trail := &trail{}
	result, err := within(ctx, d, d.queryTimeout, func(s session) (Appended, error) {
		defer s.discard() // which rolls back, unlocks and resets, whatever state the connection is in
		x := appender{session: s, Plan: p, extent: extent, trail: trail}
		result, err := x.run()
		if d.engine.fault(err) == badValue {
			err = problem.At(d.place(), "%s; no row was appended", d.discreetly(p.job, err)).Try("%s", nextSteps[badValue])
		}
		return result, err
	})
	if err != nil {
		return Appended{}, trail.explain(d, p.job, err)
	}
	return result, nil
}

type appender struct {
	session
	*Plan
	extent Extent
	trail  *trail
	stale  bool // the plan must be made again
	result Appended
}

// errOvertaken means that another session changed the target, or loaded it, after the plan was made.
var errOvertaken = errors.New("other sessions keep changing the target")

// run tries until it is no longer kept waiting or overtaken. The session's deadline ends it.
func (x *appender) run() (Appended, error) {
	if err := x.engine.limitWaits(x.session); err != nil {
		return x.result, err
	}
	for replans := 0; ; {
		err := x.attempt()
		if err == nil || x.trail.isCommitting() {
			return x.result, err
		}
		_, _ = x.exec("ROLLBACK")
		_ = x.engine.endTurn(x.session)
		switch {
		case errors.Is(err, errOvertaken) && replans < 10:
			replans++
			x.stale, err = true, nil
		case x.engine.fault(err) == locked:
			x.trail.wait(behindLock)
			err = x.pause()
		}
		if err != nil {
			return x.result, err
		}
	}
}

// pause lets the readers through that queued behind the last attempt.
func (x *appender) pause() error {
	select {
	case <-time.After(x.lockTimeout/2 + rand.N(x.lockTimeout/2+1)):
		return nil
	case <-x.ctx.Done():
		return x.ctx.Err()
	}
}

func (x *appender) replan() error {
	c, err := x.catalogFor(x.job)
	if err != nil {
		return err
	}
	p, err := x.plan(x.job, c)
	if err != nil {
		return err
	}
	if err := x.expect(p.Standing); err != nil {
		return err
	}
	x.Plan, x.stale = p, false
	return nil
}

// expect refuses a standing that the verdict did not grade.
func (x *appender) expect(now Standing) error {
	if now == x.Standing || now == NewLoad || now == Retry {
		return nil
	}
	return problem.At(x.place(), "another load of %s went in after this one was checked, so nothing was appended", x.job.Feed).Try("run again")
}

// do runs statements, and returns the number of rows that the last one touched.
func (x *appender) do(statements ...string) (n int64, err error) {
	for _, statement := range statements {
		x.result.Statements = append(x.result.Statements, statement)
		if x.extent == OnlySQL {
			continue
		}
		if n, err = x.exec(statement); err != nil {
			return 0, err
		}
	}
	return n, nil
}

func (x *appender) attempt() error {
	if x.stale {
		if err := x.replan(); err != nil {
			return err
		}
	}
	x.result = Appended{LoadID: x.job.id(), Statements: x.trail.changes()}
	if !x.Loads() {
		return x.skip(x.Standing, x.Earlier)
	}
	if i := slices.IndexFunc(x.Obstacles, func(o Obstacle) bool { return o.harmful }); i >= 0 {
		return problem.At(x.place(), "%s; no row was appended", x.Obstacles[i].Cause).Try("%s", x.Obstacles[i].Fix)
	}
	log, err := x.enter()
	if err != nil {
		return err
	}
	past, err := x.lookBack(x.session, log)
	if err != nil {
		return err
	}
	if past.standing == Retry {
		return x.skip(Retry, past.earlier)
	}
	if err := x.expect(past.standing); err != nil {
		return err
	}
	if err := x.evolve(); err != nil {
		return err
	}
	return x.move(log, past)
}

func (x *appender) skip(s Standing, id string) error {
	x.result = Appended{LoadID: id, Already: s == Retry, Reused: s == ReusedID, Statements: []string{}}
	return nil
}

// takeTurnAt begins work on a table, in a transaction if DDL can be part of one, and reads the catalogue as it is now.
func (x *appender) takeTurnAt(table manifests.Name) (Catalog, error) {
	if !x.ddlCommits {
		if _, err := x.do(x.begin); err != nil {
			return Catalog{}, err
		}
	}
	if x.extent != OnlySQL {
		was := x.trail.wait(behindAppend)
		if err := x.engine.takeTurn(x.session, table); err != nil {
			return Catalog{}, err
		}
		x.trail.wait(was)
	}
	return x.catalogFor(x.job)
}

// enter takes the target's turn, and makes sure that the plan is still for the tables that are there.
func (x *appender) enter() (appendLog, error) {
	if err := x.prepareLog(); err != nil {
		return appendLog{}, err
	}
	c, err := x.takeTurnAt(x.job.Target)
	if err != nil {
		return appendLog{}, err
	}
	log := x.logOf(x.job.Target, c)
	if target, exists := c.find(x.job.Target); exists != x.exists || exists && !reflect.DeepEqual(target, x.target) {
		return log, errOvertaken
	}
	return log, nil
}

// prepareLog is a short piece of work of its own, since the appends into every target of the schema share the table.
func (x *appender) prepareLog() error {
	if x.logIsCurrent {
		return nil
	}
	c, err := x.takeTurnAt(x.log)
	if err != nil {
		return err
	}
	statements, err := x.logOf(x.job.Target, c).preparation()
	if err != nil {
		return err
	}
	if !x.ddlCommits {
		statements = append(statements, "COMMIT")
	}
	if _, err = x.do(statements...); err != nil && x.unguarded && x.engine.fault(err) == refused {
		return fmt.Errorf("%w: %w", errOvertaken, err) // another worker may be upgrading it too
	}
	if err != nil || x.extent == OnlySQL {
		return err
	}
	return x.engine.endTurn(x.session)
}

func (x *appender) evolve() error {
	x.result.Changes = append(x.trail.changes(), x.ddl...)
	x.result.Created = slices.ContainsFunc(x.result.Changes, func(ddl string) bool { return strings.HasPrefix(ddl, "CREATE") })
	for _, statement := range x.ddl {
		if x.ddlCommits && x.extent != OnlySQL {
			x.trail.begin(statement)
		}
		_, err := x.do(statement)
		if x.trail.end(err == nil, x.engine.fault(err) != unreachable); err != nil {
			return err
		}
	}
	return nil
}

// move inserts the rows and records the load.
func (x *appender) move(log appendLog, past past) error {
	if x.ddlCommits {
		if x.extent == OnlyColumns {
			return nil
		}
		if _, err := x.do(x.begin); err != nil {
			return err
		}
	}
	if x.extent != OnlyColumns {
		if err := x.insert(); err != nil {
			return err
		}
		if err := x.record(log, past); err != nil {
			return err
		}
	}
	x.trail.commit(x.extent == Everything)
	_, err := x.do("COMMIT")
	if err != nil && x.engine.fault(err) != unreachable { // the server said no, as a deferred constraint may
		x.trail.commit(false)
	}
	return err
}

// insert checks the stage's checksum in the statement that reads it, so that it moves the checked rows or none.
func (x *appender) insert() error {
	unchanged, err := x.unchanged(x.job)
	if err != nil {
		return err
	}
	conditions, overriding := []string{unchanged}, ""
	for _, f := range x.fills {
		if f.lost != "" {
			conditions = append(conditions, "NOT coalesce("+f.lost+", 1 = 0)")
		}
		if f.HasDefault {
			overriding = x.overriding
		}
	}
	moved, err := x.do(fmt.Sprintf("INSERT INTO %s (%s)%s SELECT %s FROM %s WHERE %s",
		x.Dialect.QuoteName(x.job.Target), list(mapped(x.fills, func(f fill) string { return x.Dialect.Quote(f.Name) })), overriding,
		list(mapped(x.fills, func(f fill) string { return f.value })), x.Dialect.QuoteName(x.job.Source.Name), allOf(conditions...)))
	checked := x.job.Identity.Full.Rows
	switch x.result.Rows = moved; {
	case err != nil, moved == checked, x.extent == OnlySQL:
		return err
	case x.terms.diverts && moved < checked:
		x.result.Diverted = checked - moved
		return x.checkUnchanged(x.job)
	}
	return x.changed(x.job.Source.Name)
}

func (x *appender) record(log appendLog, past past) error {
	var statements []string
	switch {
	case past.void:
		statements = append(statements, log.forget(x.job.Target, past.seen, ""))
	case past.replaces:
		statements = append(statements, log.forget(x.job.Target, past.seen, allOf(log.is("feed", x.job.Feed), log.is("load_id", x.job.id()))))
	}
	id := x.job.Identity
	r := record{id: x.job.id(), feed: x.job.Feed, digest: id.Full.Digest(), kept: id.Kept.Digest(), seq: past.seen + 1, rows: x.result.Rows}
	if x.extent == OnlySQL {
		r.rows = id.Full.Rows
	}
	written, err := x.do(append(statements, log.claim(x.job.Target, r))...)
	if err == nil && written == 0 && x.extent != OnlySQL {
		return errOvertaken
	}
	return err
}
