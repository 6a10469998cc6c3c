package warehouse

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// An Append moves a stage's rows into its target.
type Append struct {
	Feed         string
	Settings     config.Feed
	Source       manifests.Table // as it was checked
	Target       manifests.Name
	Checked      rows.Request
	rows.Profile // of the rows that were checked, which are the only ones that may move

	LoadID  string   // empty if the rows name the load
	Again   bool     // regardless of earlier loads
	Dropped []string // the target's columns that the stage once had; a default would pass for data in them
}

func (job Append) id() string { return cmp.Or(job.LoadID, job.Identity.Full.Digest()) }

// An Obstacle is a reason why an append would fail, or would alter a value.
type Obstacle struct {
	Column  string // of the target, if it concerns one
	Subject string // tells apart the obstacles of one column
	Cause   string
	Fix     string
	Rows    int64
	Samples []string

	Absent  bool // the target requires the column, and the stage does not have it
	harmful bool // the server would not refuse it, so it must not even be tried
}

// A Plan is what an append would do, and what stands in its way. Making one changes nothing.
type Plan struct {
	Standing  Standing
	Earlier   string // the id of the load that it retries, collides with or repeats
	Obstacles []Obstacle
	Notes     []string

	job     Append
	target  manifests.Table // as it was found
	exists  bool
	terms   terms
	ddl     []string
	fills   []fill
	format1 string // the stage's digest by that recipe, once it has been needed

	log          manifests.Name
	logIsCurrent bool
}

// Loads reports whether the append has rows to move.
func (p *Plan) Loads() bool { return p.Standing == NewLoad || p.Standing == Repeat }

// PlanAppend foresees an append. The catalogue is the one that the stage was checked against.
func (d *DB) PlanAppend(ctx context.Context, job Append, c Catalog) (*Plan, error) {
	return within(ctx, d, d.queryTimeout, func(s session) (*Plan, error) { return s.plan(job, c) })
}

func (s session) plan(job Append, c Catalog) (p *Plan, err error) {
	p = &Plan{job: job}
	if p.target, p.exists = c.find(job.Target); !p.exists {
		p.target.Name = job.Target
	}
	log := s.logOf(job.Target, c)
	p.log, p.logIsCurrent = log.table.Name, log.isCurrent()
	if p.terms, err = s.engine.terms(s, p.target, p.log); err != nil {
		return nil, err
	}
	if err := p.takeStanding(s, log); err != nil || !p.Loads() {
		return p, err
	}
	if err := (&columnPlanner{s, p}).run(); err != nil {
		return nil, err
	}
	if err := (&prober{session: s, Plan: p}).run(); err != nil {
		return nil, err
	}
	if p.Obstacles = slices.Concat(p.terms.closed, p.Obstacles); p.Obstacles != nil {
		err = p.confirm(s)
	}
	return p, err
}

// confirm makes sure that the obstacles are those of the checked rows, before anyone is woken for them.
func (p *Plan) confirm(s session) error {
	c, err := s.catalogFor(p.job)
	if err != nil {
		return err
	}
	// The keys in the way may be those of this very load, which another worker has just committed.
	if err := p.takeStanding(s, s.logOf(p.job.Target, c)); err != nil || !p.Loads() {
		p.Obstacles = nil
		return err
	}
	return s.checkUnchanged(p.job)
}

// catalogFor reads the catalogue afresh, and refuses a stage whose columns are no longer those that were checked.
func (s session) catalogFor(job Append) (Catalog, error) {
	c, err := s.engine.catalog(s, []manifests.Name{job.Source.Name, job.Target})
	if source, _ := c.find(job.Source.Name); err == nil && len(manifests.Diff(job.Source, source)) > 0 {
		err = s.changed(job.Source.Name)
	}
	return c, err
}

func (p *Plan) takeStanding(s session, log appendLog) error {
	v, err := p.lookBack(s, log)
	if p.Standing, p.Earlier = v.standing, v.earlier; v.note != "" && !slices.Contains(p.Notes, v.note) {
		p.Notes = append(p.Notes, v.note)
	}
	return err
}
