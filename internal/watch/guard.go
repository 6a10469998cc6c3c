package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// A Guard is a watch that masks the new columns of an append's target before their rows arrive.
type Guard struct {
	workspace workspace.Workspace
	service   oncall.Service
	conn      *locate.Connection
	watch     string
	target    manifests.Name
	before    []Masking // as they were before the target gained any column
}

// Guards returns the watches that mask a target, each having inspected it as it is.
// A first inspection tags nothing, so it must not be the one that finds a new column. The ledger is nil if it was lost.
func Guards(ctx context.Context, w workspace.Workspace, l *ledger.Ledger, conn *locate.Connection, target manifests.Name) ([]Guard, error) {
	watches, err := watchesMasking(w.Policy, conn, target)
	if err != nil {
		return nil, err
	}
	if len(watches) > 0 && l == nil {
		return nil, problem.New("%s is watched, and without the ledger its new columns cannot be masked", target).
			Try("mend the ledger, or take mask off the watch")
	}
	var guards []Guard
	for _, watch := range watches {
		before, err := inspectSome(ctx, w, w.OnCall(l), watch, target)
		if err != nil {
			return nil, err
		}
		guards = append(guards, Guard{w, w.OnCall(l), conn, watch, target, before.Masks})
	}
	return guards, nil
}

func watchesMasking(p *config.Policy, conn *locate.Connection, target manifests.Name) (watches []string, err error) {
	for _, name := range slices.Sorted(maps.Keys(p.Watch)) {
		settings := p.Watch[name]
		if settings.Mask == nil || settings.Connection != conn.Name || !settings.Includes(target) {
			continue
		}
		schemas, err := conn.WatchedSchemas(p, name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(schemas, manifests.Name{Database: target.Database, Schema: target.Schema}) {
			watches = append(watches, name)
		}
	}
	return watches, nil
}

func (g Guard) settings() config.Watch { return g.workspace.Policy.Watch[g.watch] }

// MaskNewColumns is for when the target has gained its columns. If it fails, the rows must stay out.
func (g Guard) MaskNewColumns(ctx context.Context) error {
	tables, err := g.tablesShowingTarget(ctx)
	if err != nil {
		return err
	}
	after, err := inspectSome(ctx, g.workspace, g.service, g.watch, tables...)
	i := slices.IndexFunc(after.Masks, func(m Masking) bool { return m.table == g.target })
	if i < 0 {
		return err
	}
	return cmp.Or(g.explain(after.Masks[i]), err)
}

// explain warns of what became of the target's mask. The error is for one that should be in force, and is not.
func (g Guard) explain(m Masking) error {
	warn, feed := g.workspace.Warn, words.Shell(m.Feed)
	stoodAlready := slices.ContainsFunc(g.before, func(was Masking) bool { return was.SQL == nil && slices.Equal(was.Columns, m.Columns) })
	if m.Masked && !stoodAlready {
		verb, roles := words.Pick(len(m.Columns), "is", "are"), words.List(g.settings().Mask.Roles, 8)
		warn(problem.New("%s of %s %s masked from %s until approved", words.List(m.Columns, 8), m.Feed, verb, roles).
			Try("to lift the mask, run feedgate approve %s --by NAME", feed))
	}
	unmasked := strings.Join(m.Unmasked, ", ")
	switch {
	case m.routine:
		warn(problem.New("%s of %s is NOT MASKED: %s", unmasked, m.Feed, m.Problem).Try("run feedgate approve %s --by NAME", feed))
	case m.Problem != "" && unmasked != "":
		return problem.New("%s of %s could not be masked, so no row was appended: %s", unmasked, m.Feed, m.Problem).
			Try("mend that, or run feedgate approve %s --by NAME; then append again", feed)
	case m.Staged:
		warn(problem.New("%s of %s is NOT MASKED, as mask.apply is false", unmasked, m.Feed).
			Try("to mask it, run:\n  %s;", strings.Join(m.SQL, ";\n  ")))
	case m.Breaks != nil:
		warn(problem.New("masking %s of %s breaks the * in %s", strings.Join(m.Columns, ", "), m.Feed, words.List(m.Breaks, 10)).
			Try("approve it, or spell out their columns"))
	}
	return nil
}

// tablesShowingTarget returns it with the watched tables that show its rows. Partitions gain its new columns, and are masked with it.
func (g Guard) tablesShowingTarget(ctx context.Context) ([]manifests.Name, error) {
	tables := []manifests.Name{g.target}
	i := indexOf(g.conn.Tables, g.target)
	if i < 0 {
		return tables, nil
	}
	job := warehouse.Mask{Table: g.conn.Tables[i], Roles: g.settings().Mask.Roles}
	for _, c := range job.Table.Columns {
		job.Hidden = append(job.Hidden, c.Name)
	}
	routes, err := g.conn.Routes(ctx, job)
	for _, r := range routes {
		if r.Parent.Table == "" && g.settings().Includes(r.Through) {
			tables = append(tables, r.Through)
		}
	}
	return slices.Compact(tables), err
}
