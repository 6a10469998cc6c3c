package observe

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

var knownParent = rowCheck{
	ask: func(ctx context.Context, q question, request *rows.Request) error {
		for _, child := range slices.Sorted(maps.Keys(q.Settings.Parents)) {
			column, written := q.spelling(child), q.Settings.Parents[child]
			if column == "" {
				continue
			}
			parent, conn, err := q.observer.Finder.Parent(ctx, q.Name, written, q.isFile())
			if err != nil {
				return err
			}
			parents := append(q.staged(parent, conn), parent)
			request.Tests = append(request.Tests, rows.Test{
				Kind:   grader.OrphanKey,
				Column: column,
				Detail: written,
				SQL:    func(cell rows.Cell) rows.Condition { return orphans(cell, parents) },
				File:   func(ctx context.Context, keys []string) ([]string, error) { return absent(ctx, conn, parents, keys) },
			})
		}
		return nil
	},
}

// staged finds the parent's rows that are about to load in the same run.
func (q question) staged(parent rows.Parent, conn *locate.Connection) (stages []rows.Parent) {
	for _, f := range q.observer.Along {
		if f.Source == nil || f.Target == nil || f.Source.Connection != conn || f.Target.Table.Name != parent.Table.Name {
			continue
		}
		names := []string{parent.Column}
		for arriving, target := range (Reading{Feed: f, Append: &Append{}}).renames() {
			if strings.EqualFold(target, parent.Column) {
				names = append(names, arriving)
			}
		}
		for _, name := range names {
			if i := f.Source.Table.Find(name); i >= 0 {
				stages = append(stages, rows.Parent{Table: f.Source.Table, Column: f.Source.Table.Columns[i].Name})
			}
		}
	}
	return stages
}

func orphans(cell rows.Cell, parents []rows.Parent) rows.Condition {
	var joins, missing []string
	for i, parent := range parents {
		ours, theirs, alias := cell.SQL, cell.Quote(parent.Column), fmt.Sprint(cell.Alias, "_", i)
		parentType := parent.Table.Columns[parent.Table.Find(parent.Column)].Type
		if manifests.Compare(cell.Type, parentType) == manifests.Retyped { // a key that has just changed type must still be comparable
			ours, theirs = cell.AsText(ours, cell.Type), cell.AsText(theirs, parentType)
		}
		keys := fmt.Sprintf("SELECT DISTINCT %s AS k FROM %s", theirs, cell.QuoteName(parent.Table.Name))
		joins = append(joins, fmt.Sprintf("LEFT JOIN (%s) %s ON %[2]s.k = %s", keys, alias, ours))
		missing = append(missing, alias+".k IS NULL")
	}
	return rows.Condition{Join: strings.Join(joins, " "), Fails: strings.Join(missing, " AND ")}
}

func absent(ctx context.Context, conn *locate.Connection, parents []rows.Parent, keys []string) (_ []string, err error) {
	for _, parent := range parents {
		if keys, err = conn.Absent(ctx, parent, keys); err != nil {
			return nil, err
		}
	}
	return keys, nil
}
