package observe

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// maxReadFields keeps the one scan within the columns that a query may have.
const maxReadFields = 500

var readFields = rowCheck{
	ask: func(_ context.Context, q question, request *rows.Request) error {
		if q.isFile() || q.usage.Before == nil || !q.Source.SeesFields() {
			return nil
		}
		for _, c := range q.withoutOwned(*q.expected).Columns {
			if holdsJSON(c.Type) {
				request.Fields = append(request.Fields, fieldsRead(c, q.usage.Before.Column(c.Name))...)
			}
		}
		if n := len(request.Fields); n > maxReadFields {
			return problem.New("reports follow %s into the columns of %s, and a check takes at most %d", words.Count(n, "path"),
				q.Name, maxReadFields).
				Try("list the column that has the most under the feed's ignore")
		}
		return nil
	},
	seeColumn: seeFields,
}

func holdsJSON(t manifests.Type) bool {
	return (t.Family == manifests.JSON || t.Family == manifests.Text) && !t.Array
}

// fieldsRead has each path once, with the cast that the first reader to have one gives it, or the stricter to an integer.
func fieldsRead(c manifests.Column, readers []lineage.Reference) (fields []rows.Field) {
	for _, r := range readers {
		for _, read := range r.Fields {
			if !slices.ContainsFunc(read.Path, func(step string) bool { return step != manifests.Element }) {
				continue
			}
			cast := warehouse.CastTested(manifests.ParseType(read.Cast, c.Type.Dialect()))
			switch i := slices.IndexFunc(fields, func(f rows.Field) bool { return slices.Equal(f.Path, read.Path) }); {
			case i < 0:
				fields = append(fields, rows.Field{Column: c.Name, Path: read.Path, Cast: cast})
			case fields[i].Cast == "" || cast == manifests.Integer:
				fields[i].Cast = cast
			}
		}
	}
	slices.SortFunc(fields, func(a, b rows.Field) int { return slices.Compare(a.Path, b.Path) })
	return fields
}

// A fieldWatch holds the fields of one column against their past.
type fieldWatch struct {
	answer
	column column
	Seen
}

func seeFields(ctx context.Context, a answer, c column) (Seen, error) {
	w := fieldWatch{answer: a, column: c}
	for i, f := range a.Delivery.asked.Fields {
		if f.Column != c.spelling || a.Delivery.Profile.Rows == 0 {
			continue
		}
		if err := w.see(ctx, f, a.Delivery.Profile.Fields[i]); err != nil {
			return w.Seen, err
		}
	}
	return w.Seen, nil
}

func (w *fieldWatch) name(path manifests.Path) string { return w.column.Name + path.String() }

func (w *fieldWatch) see(ctx context.Context, f rows.Field, now rows.FieldCount) (err error) {
	name, all := w.name(f.Path), float64(w.Delivery.Profile.Rows)
	var was ledger.FieldMemory
	if now.Present == 0 || now.Misfits.Count > 0 {
		if was, err = w.past(ctx, f); err != nil {
			return err
		}
	}
	next, cause := ledger.FieldMemory{Rate: float64(now.Present) / all, Misfits: now.Misfits.Count > 0}, always
	switch {
	case now.Present == 0 && (was.Gone || was.Rate*all >= manifests.EnoughToMiss):
		drop, err := w.drop(ctx, f, was.Gone)
		if err != nil {
			return err
		}
		next, cause = ledger.FieldMemory{Rate: was.Rate, Gone: true}, w.report(drop, was.Gone)
	case now.Present == 0:
		next = was
	case now.Misfits.Count > 0 && was.Rate > 0:
		cause = w.report(w.retyping(f, now.Misfits), was.Misfits)
	}
	w.updateColumn(cause, name, func(m *ledger.ColumnMemory) { m.Field = &next })
	return nil
}

// report observes a change once. One that is old news only keeps its accepted finding alive.
func (w *fieldWatch) report(o grader.Observation, isOld bool) *grader.Observation {
	isSame := func(said grader.Observation) bool { return said.Identity() == o.Identity() }
	switch {
	case isOld:
		w.Echoes = append(w.Echoes, o)
		return always
	case slices.ContainsFunc(w.Observations, isSame):
		return &o
	}
	return w.observe(o)
}

// past goes by earlier deliveries or, the first time, by the target.
func (w *fieldWatch) past(ctx context.Context, f rows.Field) (ledger.FieldMemory, error) {
	if known := w.Memory.Columns[w.name(f.Path)].Field; known != nil || !w.targetHoldsJSON() {
		return *cmp.Or(known, &ledger.FieldMemory{}), nil
	}
	f.Column = w.column.Name
	p, err := w.Target.CountFields(ctx, warehouse.StageOf(w.Target.Table), []rows.Field{f})
	if err != nil || p.Rows == 0 {
		return ledger.FieldMemory{}, err
	}
	return ledger.FieldMemory{Rate: float64(p.Fields[0].Present) / float64(p.Rows), Misfits: p.Fields[0].Misfits.Count > 0}, nil
}

func (w *fieldWatch) targetHoldsJSON() bool {
	return w.isInTarget(w.column.Name) && holdsJSON(w.column.Type) && w.Target.SeesFields()
}

// drop is that of the outermost object that has gone with the field.
func (w *fieldWatch) drop(ctx context.Context, f rows.Field, isOld bool) (grader.Observation, error) {
	var parents []rows.Field
	for n := 1; n < len(f.Path); n++ {
		parents = append(parents, rows.Field{Column: f.Column, Path: f.Path[:n]})
	}
	if parents != nil {
		p, err := w.Source.CountFields(ctx, w.Delivery.stage, parents)
		if err != nil {
			return grader.Observation{}, err
		}
		if i := slices.IndexFunc(p.Fields, func(count rows.FieldCount) bool { return count.Present == 0 }); i >= 0 {
			f = parents[i]
		}
	}
	o := w.usage.Observe(manifests.Change{Kind: manifests.Dropped, Column: w.name(f.Path)})
	if isOld || slices.Contains(f.Path, manifests.Element) {
		return o, nil
	}
	keys, err := w.newKeysBeside(ctx, f)
	if renamed := f.Path.RenamedAmong(keys); renamed != nil {
		o.RenamedTo = w.name(renamed)
	}
	return o, err
}

// newKeysBeside finds none unless there is a target to tell the new from the old.
func (w *fieldWatch) newKeysBeside(ctx context.Context, f rows.Field) ([]string, error) {
	if !w.targetHoldsJSON() {
		return nil, nil
	}
	parent := rows.Field{Column: f.Column, Path: f.Path[:len(f.Path)-1]}
	keys, err := w.Source.Keys(ctx, w.Delivery.stage, parent)
	if err != nil {
		return nil, err
	}
	parent.Column = w.column.Name
	old, err := w.Target.Keys(ctx, warehouse.StageOf(w.Target.Table), parent)
	lost := f.Path[len(f.Path)-1]
	return slices.DeleteFunc(keys, func(key string) bool { return key == lost || slices.Contains(old, key) }), err
}

// retyping touches only the readers that cast the field.
func (w *fieldWatch) retyping(f rows.Field, misfits rows.Tally) grader.Observation {
	dialect := w.Source.DB.Dialect
	o := w.usage.Observe(manifests.Change{Kind: manifests.Retyped, Column: w.name(f.Path), To: manifests.ParseType("text", dialect)})
	o.From = manifests.ParseType(string(f.Cast), dialect)
	o.Readers = slices.DeleteFunc(slices.Clone(o.Readers), func(r lineage.Reference) bool {
		return r.Certain && !slices.ContainsFunc(r.Fields, func(read lineage.Field) bool { return read.Cast != "" && len(read.Path) == 0 })
	})
	return withTally(o, misfits)
}
