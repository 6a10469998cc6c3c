package watch

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// Guard returns what makes append mask a watched target's new columns before their rows arrive.
func Guard(g *gate.Gate) gate.Guard {
	return func(ctx context.Context, s oncall.Service, conn *estate.Connection, target manifests.Name, evolve func() error) error {
		e := &estate.Estate{Policy: g.Policy}
		for _, name := range slices.Sorted(maps.Keys(g.Policy.Watch)) {
			w := g.Policy.Watch[name]
			if w.Mask == nil || w.Connection != conn.Name || !w.Includes(target) {
				continue
			}
			schemas, err := e.WatchedSchemas(name, conn)
			if err == nil && slices.Contains(schemas, manifests.Name{Database: target.Database, Schema: target.Schema}) {
				err = guard(ctx, g, s, conn, name, target, evolve)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func guard(ctx context.Context, g *gate.Gate, s oncall.Service, conn *estate.Connection, watch string, target manifests.Name, evolve func() error) error {
	if s.Ledger == nil {
		return problem.New("%s is watched, and without the ledger its new columns cannot be masked", target).Try("mend the ledger, or take mask off the watch")
	}
	// The first inspection tags nothing, so it must not be the one that finds the new column.
	before, err := inspectSome(ctx, g, s, watch, target)
	if err != nil {
		return err
	}
	if err := evolve(); err != nil {
		return err
	}
	tables, err := withKin(ctx, conn, g.Policy.Watch[watch], target)
	if err != nil {
		return err
	}
	in, err := inspectSome(ctx, g, s, watch, tables...)
	for _, m := range in.Masks {
		if m.table != target {
			continue
		}
		known := slices.ContainsFunc(before.Masks, func(was Masking) bool { return was.SQL == nil && slices.Equal(was.Columns, m.Columns) })
		if m.Masked && !known {
			g.Warn(problem.New("%s of %s %s masked from %s until approved", words.List(m.Columns, 8), m.Feed, words.Pick(len(m.Columns), "is", "are"), words.List(g.Policy.Watch[watch].Mask.Roles, 8)).
				Try("to lift the mask, run feedgate approve %s --by NAME", words.Shell(m.Feed)))
		}
		switch columns := strings.Join(m.Unmasked, ", "); {
		case m.routine:
			g.Warn(problem.New("%s of %s is NOT MASKED: %s", columns, m.Feed, m.Problem).Try("run feedgate approve %s --by NAME", words.Shell(m.Feed)))
		case m.Problem != "" && columns != "":
			return problem.New("%s of %s could not be masked, so no row was appended: %s", columns, m.Feed, m.Problem).
				Try("mend that, or run feedgate approve %s --by NAME; then append again", words.Shell(m.Feed))
		case m.Staged:
			g.Warn(problem.New("%s of %s is NOT MASKED, as mask.apply is false", columns, m.Feed).Try("to mask it, run:\n  %s;", strings.Join(m.SQL, ";\n  ")))
		case m.Breaks != nil:
			g.Warn(problem.New("masking %s of %s breaks the * in %s", strings.Join(m.Columns, ", "), m.Feed, words.List(m.Breaks, 10)).Try("approve it, or spell out their columns"))
		}
	}
	return err
}

// withKin adds the watched tables that show the target's rows. Partitions gain its new columns, and are masked with it.
func withKin(ctx context.Context, conn *estate.Connection, w config.Watch, target manifests.Name) ([]manifests.Name, error) {
	tables := []manifests.Name{target}
	i := slices.IndexFunc(conn.Tables, func(t manifests.Table) bool { return t.Name == target })
	if i < 0 || conn.DB.Dialect != manifests.Postgres {
		return tables, nil
	}
	job := warehouse.Mask{Table: conn.Tables[i], Roles: w.Mask.Roles}
	for _, c := range job.Table.Columns {
		job.Hidden = append(job.Hidden, c.Name)
	}
	routes, err := conn.Routes(ctx, job)
	for _, r := range routes {
		if r.Parent.Table == "" && w.Includes(r.Through) {
			tables = append(tables, r.Through)
		}
	}
	return slices.Compact(tables), err
}
