package advice

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// target finds a feed's live target, and one of its columns.
func (a adviser) target(ctx context.Context, state *ledger.Feed, column string) (*locate.Live, manifests.Column, error) {
	tables, err := a.finder.Tables(ctx, state.Name, state.Memory, locate.Overrides{})
	switch {
	case err != nil:
		return nil, manifests.Column{}, err
	case tables.Target == nil || tables.Target.Table.Find(column) < 0:
		return nil, manifests.Column{}, problem.New("the gate has no connection to a target of %s with that column", state.Name)
	}
	return tables.Target, tables.Target.Table.Columns[tables.Target.Table.Find(column)], nil
}

// renameInTarget is empty if there is no target to say it of.
func (a adviser) renameInTarget(ctx context.Context, f *ledger.Finding) string {
	target, column, err := a.target(ctx, a.state, f.Column)
	if err != nil || target.Table.Find(f.RenamedTo) >= 0 {
		return ""
	}
	d := target.DB.Dialect
	return fmt.Sprintf("ALTER TABLE %s RENAME COLUMN %s TO %s", d.QuoteName(target.Table.Name), d.Quote(column.Name), d.Quote(f.RenamedTo))
}

func (a adviser) inSQL(ctx context.Context, column string) string {
	if target, _, err := a.target(ctx, a.state, column); err == nil {
		return target.DB.Dialect.Quote(column)
	}
	return column
}

func (a adviser) targetIsSQLite(ctx context.Context, column string) bool {
	target, _, err := a.target(ctx, a.state, column)
	return err == nil && target.DB.Dialect == manifests.SQLite
}

// retypeTargets changes the other side of each join too, where the same change holds that.
func (a adviser) retypeTargets(ctx context.Context, f *ledger.Finding) Way {
	var way Way
	var columns, remarks []string
	for _, state := range a.held {
		for _, other := range state.Held() {
			sharesJoin := slices.ContainsFunc(oncall.Joins(other), func(join string) bool { return slices.Contains(oncall.Joins(f), join) })
			if other != f && (!sharesJoin || state == a.state) {
				continue
			}
			change, err := a.changeType(ctx, state, other)
			columns = append(columns, state.Table+"."+other.Column)
			way.SQL = append(way.SQL, change.Statements...)
			if err != nil {
				remarks = append(remarks, " There is no SQL for it: "+err.Error()+".")
			} else if change.InTheWay != nil {
				remarks = append(remarks, " First remove, and afterwards put back, "+words.List(change.InTheWay, len(change.InTheWay))+".")
			}
		}
	}
	if len(columns) == 1 && oncall.Joins(f) != nil {
		remarks = append(remarks, " It is a join key, so change the columns that it is joined to as well.")
	}
	if len(f.Consumers) > 0 {
		const caution = " The change may break the readers, or change what they give for old rows too, and no later check would say so."
		remarks = append(remarks, caution)
	}
	way.What = fmt.Sprintf("Change %s to %s, and look over the readers.%s", words.List(columns, len(columns)), f.To,
		strings.Join(slices.Compact(remarks), ""))
	return way
}

func (a adviser) changeType(ctx context.Context, state *ledger.Feed, f *ledger.Finding) (warehouse.TypeChange, error) {
	target, column, err := a.target(ctx, state, f.Column)
	if err != nil {
		return warehouse.TypeChange{}, err
	}
	return target.ChangeType(ctx, target.Table.Name, column, manifests.ParseType(f.To, target.DB.Dialect))
}
