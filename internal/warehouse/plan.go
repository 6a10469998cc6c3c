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
	Source       Stage          // as it was checked
	Origin       manifests.Name // of the stage that the source is a kept copy of, if it is one
	Target       manifests.Name
	Checked      rows.Request
	rows.Profile // of the rows that were checked, which are the only ones that may move

	LoadID  string   // empty if the rows name the load
	Again   bool     // regardless of earlier loads
	Dropped []string // the target's columns that the stage once had; a default would pass for data in them

	Key        []string         // as the stage spells it
	CountsKeys bool             // those that are in the target already
	AbsentKey  string           // a part of the key that does not arrive, if that is why there is none
	KeepTypes  []string         // the target's columns that are never widened
	Arriving   []manifests.Name // the tables that load before it, in a run that has not loaded them yet
	Overtaken  bool             // a later delivery has been loaded
	Rejecting  *Rejecting       // nil if no row may be rejected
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

	Absent     bool // the target or the merge requires the column, and the stage does not have it
	Retypes    bool // its fix has the SQL to change the column's type
	ToText     bool // from one that is not text
	Rejectable bool // the rows that cause it could be set aside
	Harmful    bool // the server would not refuse it, so it must not even be tried
}

// A Plan is what an append would do, and what stands in its way. Making one changes nothing.
type Plan struct {
	Standing  Standing
	Earlier   string // the id of the load that it retries, collides with or repeats
	Obstacles []Obstacle
	Notes     []string

	Fits          map[string]Fit // by the target's column, where the type that arrives is another
	AlreadyLoaded rows.Tally     // the rows whose key the target has, if the job counts them
	Ties          rows.Tally     // in a merge, the rows of the keys that have no one newest row
	Rejects       []Reject
	TooMany       int64 // the rows that would have been rejected, if that is more than the feed allows

	rows          sorting
	rejectsTable  manifests.Table // as it was found; with no columns, if it was not
	job           Append
	target        manifests.Table // as it was found
	targetExists  bool
	rules         TargetRules
	ddl           []string
	assignments   []assignment
	format1Digest string // of the stage, once it has been needed

	logName    manifests.Name
	logIsReady bool
}

// A Fit says how values of another type go into a column of the target.
type Fit struct {
	Survives  bool // every value would survive the round trip into the type that the column has
	Converted bool // and the column keeps that type

	Misfits rows.Tally // the values that would not, if they can be counted
}

// Loads reports whether the append has rows to move.
func (p *Plan) Loads() bool { return p.Standing == NewLoad || p.Standing == Repeat }

// IsOvertaken reports whether a later delivery has been loaded.
func (p *Plan) IsOvertaken() bool { return p.job.Overtaken }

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
	p = &Plan{job: job, logName: log.Table.Name, logIsReady: log.isReady()}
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
	if err := p.sortRows(s); err != nil {
		return nil, err
	}
	if rejected := p.rejected(); rejected > 0 && !job.Settings.Rejects.Most.Allows(rejected, job.Identity.Full.Rows) {
		job.Rejecting = nil
		if p, err = s.plan(job, c); err == nil {
			p.TooMany = rejected
		}
		return p, err
	}
	return p, p.tryRows(s)
}

// sortRows finds what goes into each column, and then what becomes of each row.
func (p *Plan) sortRows(s loadSession) error {
	p.Fits = map[string]Fit{}
	p.rows = sorting{stage: p.job.Source}
	columns := columnPlanner{loadSession: s, Plan: p}
	if err := columns.run(); err != nil {
		return err
	}
	if err := columns.tryCasts(); err != nil {
		return err
	}
	sorter := rowSorter{loadSession: s, Plan: p}
	return sorter.run()
}

// tryRows finds what would refuse the rows that are to load.
func (p *Plan) tryRows(s loadSession) error {
	constraints := constraintChecker{loadSession: s, Plan: p}
	if err := constraints.run(); err != nil {
		return err
	}
	if err := p.countLoadedKeys(s); err != nil {
		return err
	}
	if err := p.vetStage(s.Session); err != nil {
		return err
	}
	p.Obstacles = slices.Concat(p.rules.Obstacles, p.Obstacles)
	if p.Obstacles == nil && p.AlreadyLoaded.Count == 0 {
		return nil
	}
	return p.confirmObstacles(s)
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
	obstacles, err := s.stageObstacles(p.job.Source.Arrived)
	for _, o := range obstacles {
		isLoaded := slices.ContainsFunc(p.assignments, func(a assignment) bool { return p.job.Source.arrivedName(a.source) == o.Column })
		if isLoaded || p.job.Source.casts != nil || o.Column == "" {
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
		p.Obstacles, p.AlreadyLoaded = nil, rows.Tally{}
		return err
	}
	return s.checkUnchanged(p.job)
}

// catalogFor reads the catalogue afresh, and refuses a stage whose columns are no longer those that were checked.
func (s Session) catalogFor(job Append) (Catalog, error) {
	wanted := []manifests.Name{job.Source.Name, job.Target}
	if job.Rejecting != nil {
		wanted = append(wanted, job.Rejecting.Table)
	}
	c, err := s.db.engine.Catalog(s, wanted)
	if err != nil {
		return c, err
	}
	source, _ := c.find(job.Source.Name)
	if len(manifests.Diff(job.Source.Arrived, c.WithRowID(source, job.Source.Arrived))) > 0 {
		return c, s.stageChanged(job.Source.Name)
	}
	return c, nil
}

func (p *Plan) readStanding(s Session, log AppendLog) error {
	compared, err := p.compareWithEarlierLoads(s, log)
	p.Standing, p.Earlier = compared.standing, compared.earlier
	p.job.Overtaken = p.job.Overtaken || compared.overtaken
	if compared.note != "" && !slices.Contains(p.Notes, compared.note) {
		p.Notes = append(p.Notes, compared.note)
	}
	return err
}
