package observe

import (
	"context"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/manifests"
)

// A question is what the checks on rows go by when they say what to find out.
type question struct {
	Reading
	usage    grader.Usage
	observer Observer
	expected *manifests.Table // nil for a file of which nothing is known
	index    manifests.Index
}

func (o Observer) question(r Reading, usage grader.Usage, expected *manifests.Table) question {
	return question{r, usage, o, expected, expected.Index()}
}

func (q question) ask(ctx context.Context) (rows.Request, error) {
	request := rows.Request{Samples: q.Settings.Samples.On()}
	if q.expected != nil {
		request.Columns = columnNames(q.withoutOwned(*q.expected))
	}
	if !q.Settings.RowChecks.On() {
		return request, nil
	}
	for _, check := range rowChecks {
		if check.ask == nil {
			continue
		}
		if err := check.ask(ctx, q, &request); err != nil {
			return request, err
		}
	}
	return request, nil
}

// askTable also says which of the table's rows count.
func (o Observer) askTable(ctx context.Context, r Reading, usage grader.Usage) (rows.Request, error) {
	q := o.question(r, usage, &r.Delivery.Table)
	request, err := q.ask(ctx)
	request.Whole = r.Target != nil && r.Settings.Cursor == ""
	if err != nil || !r.Settings.RowChecks.On() {
		return request, err
	}
	request.Cursor = q.spelling(r.Settings.Cursor)
	if request.Cursor != "" {
		request.After = r.Memory.Cursor
	}
	request.Where, err = secret.Expand(r.Settings.Where)
	return request, err
}

// spelling returns a column's name as the delivery has it, or "" if it cannot have that column.
func (q question) spelling(name string) string {
	if q.expected == nil {
		return name
	}
	if i := q.index.Find(name); i >= 0 {
		return q.expected.Columns[i].Name
	}
	if q.isFile() { // it may yet bring it
		return name
	}
	return ""
}

func columnNames(t manifests.Table) (names []string) {
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	return names
}
