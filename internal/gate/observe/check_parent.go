package observe

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/grader"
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
			parent, conn, err := q.finder.Parent(ctx, q.Name, written, q.isFile())
			if err != nil {
				return err
			}
			request.Tests = append(request.Tests, rows.Test{
				Kind:   grader.OrphanKey,
				Column: column,
				Detail: written,
				SQL:    func(cell rows.Cell) rows.Condition { return orphans(cell, parent) },
				File:   func(ctx context.Context, keys []string) ([]string, error) { return conn.Absent(ctx, parent, keys) },
			})
		}
		return nil
	},
}

func orphans(cell rows.Cell, parent rows.Parent) rows.Condition {
	ours, theirs := cell.SQL, cell.Quote(parent.Column)
	parentType := parent.Table.Columns[parent.Table.Find(parent.Column)].Type
	if manifests.Compare(cell.Type, parentType) == manifests.Retyped { // a key that has just changed type must still be comparable
		ours, theirs = cell.AsText(ours, cell.Type), cell.AsText(theirs, parentType)
	}
	keys := fmt.Sprintf("SELECT DISTINCT %s AS k FROM %s", theirs, cell.QuoteName(parent.Table.Name))
	return rows.Condition{
		Join:  fmt.Sprintf("LEFT JOIN (%s) %s ON %[2]s.k = %s", keys, cell.Alias, ours),
		Fails: cell.Alias + ".k IS NULL",
	}
}
