package warehouse

import (
	"context"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// KeptName is where a feed's delivery is kept, beside its target. The same rows get the same name.
func KeptName(target manifests.Name, feed, digest string, d manifests.Dialect) manifests.Name {
	folded, _ := manifests.ParseName("feedgate_held_"+string(rows.HashOf(feed + "\x00" + digest))[:16], d)
	target.Table = folded.Table
	return target
}

// Keep copies a stage, and leaves no copy unless it has exactly the rows that were checked.
func (d *DB) Keep(ctx context.Context, stage manifests.Table, checked rows.Identity, name manifests.Name) error {
	_, err := within(ctx, d, d.queryTimeout, func(session Session) (struct{}, error) {
		s, err := session.forLoading()
		if err == nil {
			err = s.keep(stage, checked, name)
		}
		return struct{}{}, err
	})
	return err
}

func (s loadSession) keep(stage manifests.Table, checked rows.Identity, name manifests.Name) error {
	obstacles, err := s.stageObstacles(stage)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(obstacles, func(o Obstacle) bool { return o.Harmful }); i >= 0 { // the copy would pass for the true values
		return s.Problem("%s", obstacles[i].Cause).Try("%s", obstacles[i].Fix)
	}
	if _, err := s.Exec(s.copyStatement(stage, name)); err != nil {
		return err
	}
	kept := stage
	kept.Name = name
	same, err := s.isUnchanged(Append{Source: StageOf(kept), Profile: rows.Profile{Identity: checked}})
	if err != nil || same {
		return err
	}
	if _, err := s.Exec("DROP TABLE " + s.Dialect.QuoteName(name)); err != nil {
		return err
	}
	return s.stageChanged(stage.Name)
}

func (s loadSession) copyStatement(stage manifests.Table, name manifests.Name) string {
	from, to := s.Dialect.QuoteName(stage.Name), s.Dialect.QuoteName(name)
	columns := sqltext.ListOf(columnNames(stage), s.Dialect.Quote)
	if !s.syntax.CopyLosesTypes {
		return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s%s AS SELECT %s FROM %s", to, s.syntax.TableOptions, columns, from)
	}
	declared := sqltext.ListOf(stage.Columns,
		func(c manifests.Column) string { return s.Dialect.Quote(c.Name) + " " + s.syntax.Declare(c.Type) })
	return fmt.Sprintf("%s; CREATE TABLE IF NOT EXISTS %s (%s); INSERT INTO %[2]s SELECT %[4]s FROM %s WHERE NOT EXISTS (SELECT 1 "+
		"FROM %[2]s); COMMIT",
		s.db.syntax.Begin, to, declared, columns, from)
}

// Discard drops a kept delivery, if it is there.
func (d *DB) Discard(ctx context.Context, name manifests.Name) error {
	_, err := within(ctx, d, d.queryTimeout, func(s Session) (int64, error) {
		return s.Exec("DROP TABLE IF EXISTS " + s.Dialect.QuoteName(name))
	})
	return err
}
