package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// sumOf is the aggregate, as text, behind a checksum of the named columns. The table must be called s.
func (s Session) sumOf(table manifests.Table, names []string) (string, error) {
	if len(names) == 0 {
		return "''", nil
	}
	byName := map[string]manifests.Column{}
	for _, c := range table.Columns {
		byName[c.Name] = c
	}
	columns := make([]manifests.Column, len(names))
	for i, name := range names {
		columns[i] = byName[name]
	}
	sum, err := s.db.engine.Checksum(s, table.Name, columns)
	return s.AsText(sum), err
}

// unchanged is the condition that the stage has exactly the rows that were checked.
func (s Session) unchanged(job Append) (string, error) {
	checked := job.Identity.Full
	if job.Source.View && job.Checked.Where == "" { // a view may compute the loader's columns afresh at each reading
		checked = job.Identity.Kept
	}
	sum, err := s.sumOf(job.Source.Arrived, checked.Columns)
	same := fmt.Sprintf("count(*) = %d", checked.Rows)
	if checked.Rows > 0 {
		same += " AND " + sum + " = " + s.Literal(checked.Sum)
	}
	return fmt.Sprintf("(SELECT CASE WHEN %s THEN 1 ELSE 0 END FROM %s s) = 1", same, s.Dialect.QuoteName(job.Source.Name)), err
}

func (s Session) isUnchanged(job Append) (bool, error) {
	unchanged, err := s.unchanged(job)
	if err != nil {
		return false, err
	}
	r, err := s.One("SELECT CASE WHEN " + unchanged + " THEN 1 END")
	return err == nil && r.Bool(0), err
}

func (s Session) checkUnchanged(job Append) error {
	same, err := s.isUnchanged(job)
	if err == nil && !same {
		err = s.stageChanged(job.Source.Name)
	}
	return err
}

// stageChanged is the error for a stage that another session has written to since the check began.
func (s Session) stageChanged(stage manifests.Name) error {
	return s.Problem("%s changed while it was being checked or moved, so nothing was appended", stage).
		Try("run again once the loader has finished; in a view, list any column that differs at each reading under ignore")
}

// askIdentity has the checksums taken in the statement that checks the rows, so that both see the same ones.
// A stage's are of its rows as they arrived, so that no mend makes a retry look new.
func (s *scanner) askIdentity(id *rows.Identity) error {
	table := s.table.Table
	id.Kept.Columns = slices.Sorted(slices.Values(s.req.Columns))
	id.Full.Columns = id.Kept.Columns
	over := func(aggregate string) string { return aggregate }
	if s.req.Whole {
		table = s.table.Arrived
		id.Kept.Columns = slices.Sorted(slices.Values(s.table.arrivedNames(s.req.Columns)))
		id.Full.Columns = slices.Sorted(slices.Values(columnNames(table)))
		if bare := s.Dialect.QuoteName(table.Name) + " s"; s.from() != bare {
			over = func(aggregate string) string { return "(SELECT " + aggregate + " FROM " + bare + ")" }
		}
	}
	s.count(over("count(*)"), func(n int64) error { id.Kept.Rows, id.Full.Rows = n, n; return nil })
	kept, err := s.sumOf(table, id.Kept.Columns)
	if err != nil {
		return err
	}
	s.value(over(kept), func(sum string) error { id.Kept.Sum, id.Full.Sum = sum, sum; return nil })
	if len(id.Full.Columns) == len(id.Kept.Columns) {
		return nil
	}
	all, err := s.sumOf(table, id.Full.Columns)
	s.value(over(all), func(sum string) error { id.Full.Sum = sum; return nil })
	return err
}

func columnNames(t manifests.Table) []string {
	return sqltext.Map(t.Columns, func(c manifests.Column) string { return c.Name })
}
