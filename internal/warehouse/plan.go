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
	Harmful bool // the server would not refuse it, so it must not even be tried
}

// A Plan is what an append would do, and what stands in its way. Making one changes nothing.
type Plan struct {
	Standing  Standing
	Earlier   string // the id of the load that it retries, collides with or repeats
	Obstacles []Obstacle
	Notes     []string

	job           Append
	target        manifests.Table // as it was found
	targetExists  bool
	rules         TargetRules
	ddl           []string
	assignments   []assignment
	format1Digest string // of the stage, once it has been needed

	logName      manifests.Name
	logIsCurrent bool
}

// Loads reports whether the append has rows to move.
func (p *Plan) Loads() bool { return p.Standing == NewLoad || p.Standing == Repeat }

// PlanAppend foresees an append. The catalogue is the one that the stage was checked against.
func (d *DB) PlanAppend(ctx context.Context, job Append, c Catalog) (*Plan, error) {
	return within(ctx, d, d.queryTimeout, func(session Session) (*Plan, error) {
		s, err := session.forLoading()
		if err != nil {
			return nil, err
		}
		return s.plan(job, c)
	})
}

func (s loadSession) plan(job Append, c Catalog) (p *Plan, err error) {
	log := s.logOf(job.Target, c)
	p = &Plan{job: job, logName: log.Table.Name, logIsCurrent: log.isReady()}
	p.target, p.targetExists = c.find(job.Target)
	if !p.targetExists {
		p.target.Name = job.Target
	}
	if p.rules, err = s.loader.TargetRules(s.Session, p.target); err != nil {
		return nil, err
	}
	if err := p.readStanding(s.Session, log); err != nil {
		return p, err
	}
	if !p.Loads() {
		return p, nil
	}
	columns := columnPlanner{loadSession: s, Plan: p}
	if err := columns.run(); err != nil {
		return nil, err
	}
	constraints := constraintChecker{loadSession: s, Plan: p}
	if err := constraints.run(); err != nil {
		return nil, err
	}
	if err := p.vetStage(s.Session); err != nil {
		return nil, err
	}
	p.Obstacles = slices.Concat(p.rules.Obstacles, p.Obstacles)
	if p.Obstacles == nil {
		return p, nil
	}
	return p, p.confirmObstacles(s)
}

// StageObstacles finds what would keep a stage's true values from an append.
func (d *DB) StageObstacles(ctx context.Context, stage manifests.Table) ([]Obstacle, error) {
	return within(ctx, d, d.timeout, func(s Session) ([]Obstacle, error) { return s.stageObstacles(stage) })
}

func (s Session) stageObstacles(stage manifests.Table) ([]Obstacle, error) {
	if vetter, ok := s.db.engine.(StageVetter); ok {
		return vetter.StageObstacles(s, stage)
	}
	return nil, nil
}

// vetStage passes over the columns that are not loaded.
func (p *Plan) vetStage(s Session) error {
	obstacles, err := s.stageObstacles(p.job.Source)
	for _, o := range obstacles {
		isLoaded := slices.ContainsFunc(p.assignments, func(a assignment) bool { return a.source == o.Column })
		if isLoaded || o.Column == "" {
			p.Obstacles = append(p.Obstacles, o)
		}
	}
	return err
}

// confirmObstacles makes sure that they are those of the checked rows, before anyone is woken for them.
func (p *Plan) confirmObstacles(s loadSession) error {
	c, err := s.catalogFor(p.job)
	if err != nil {
		return err
	}
	// The keys in the way may be those of this very load, which another worker has just committed.
	err = p.readStanding(s.Session, s.logOf(p.job.Target, c))
	if err != nil || !p.Loads() {
		p.Obstacles = nil
		return err
	}
	return s.checkUnchanged(p.job)
}

// catalogFor reads the catalogue afresh, and refuses a stage whose columns are no longer those that were checked.
func (s Session) catalogFor(job Append) (Catalog, error) {
	c, err := s.db.engine.Catalog(s, []manifests.Name{job.Source.Name, job.Target})
	if err != nil {
		return c, err
	}
	source, _ := c.find(job.Source.Name)
	if len(manifests.Diff(job.Source, c.WithRowID(source, job.Source))) > 0 {
		return c, s.stageChanged(job.Source.Name)
	}
	return c, nil
}

func (p *Plan) readStanding(s Session, log AppendLog) error {
	compared, err := p.compareWithEarlierLoads(s, log)
	p.Standing, p.Earlier = compared.standing, compared.earlier
	if compared.note != "" && !slices.Contains(p.Notes, compared.note) {
		p.Notes = append(p.Notes, compared.note)
	}
	return err
}
