package watch

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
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
				err = guard(ctx, g, s, name, target, evolve)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func guard(ctx context.Context, g *gate.Gate, s oncall.Service, watch string, target manifests.Name, evolve func() error) error {
	if s.Ledger == nil {
		return problem.New("%s is watched, and without the ledger its new columns cannot be masked", target).Try("mend the ledger, or take mask off the watch")
	}
	// The first inspection tags nothing, so it must not be the one that finds the new column.
	if _, err := inspectOne(ctx, g, s, watch, target); err != nil {
		return err
	}
	if err := evolve(); err != nil {
		return err
	}
	in, err := inspectOne(ctx, g, s, watch, target)
	for _, m := range in.Masks {
		switch columns := strings.Join(m.Columns, ", "); {
		case m.Problem != "" && columns != "":
			return problem.New("%s of %s could not be masked, so no row was appended: %s", columns, m.Feed, m.Problem).
				Try("mend that, or run feedgate approve %s --by NAME; then append again", words.Shell(m.Feed))
		case m.Staged:
			g.Warn(problem.New("%s of %s is NOT MASKED, as mask.apply is false", columns, m.Feed).Try("to mask it, run:\n  %s;", strings.Join(m.SQL, ";\n  ")))
		case m.Breaks != nil:
			g.Warn(problem.New("masking %s of %s breaks the * in %s", columns, m.Feed, words.List(m.Breaks, 10)).Try("approve it, or spell out their columns"))
		}
	}
	return err
}
