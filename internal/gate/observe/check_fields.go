package observe

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// maxReadFields keeps the one scan within the columns that a query may have.
const maxReadFields = 500

var readFields = rowCheck{
	ask: func(_ context.Context, q question, request *rows.Request) error {
		if q.expected == nil || q.usage.Before == nil || !q.isFile() && !q.Source.SeesFields() {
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

// fieldsRead has each path once, with the strictest cast that a reader gives it.
func fieldsRead(c manifests.Column, readers []lineage.Reference) (fields []rows.Field) {
	for _, r := range readers {
		for _, read := range r.Fields {
			if !slices.ContainsFunc(read.Path, func(step string) bool { return step != manifests.Element }) {
				continue
			}
			to := manifests.ParseType(read.Cast, c.Type.Dialect())
			cast := rows.Cast{To: to, Pattern: typefit.ReadersPattern(to), NoStrings: read.OfJSON}
			if i := slices.IndexFunc(fields, func(f rows.Field) bool { return slices.Equal(f.Path, read.Path) }); i >= 0 {
				fields[i].Cast = stricter(fields[i].Cast, cast)
			} else {
				fields = append(fields, rows.Field{Column: c.Name, Path: read.Path, Cast: cast})
			}
		}
	}
	slices.SortFunc(fields, func(a, b rows.Field) int { return slices.Compare(a.Path, b.Path) })
	return fields
}

func stricter(a, b rows.Cast) rows.Cast {
	noStrings := a.NoStrings || b.NoStrings
	isNarrower := b.To.Family == manifests.Integer && (a.To.Family != manifests.Integer || b.To.Size < a.To.Size)
	if a.Pattern == "" || isNarrower {
		a = b
	}
	a.NoStrings = noStrings
	return a
}

// A fieldWatch holds the fields of one column against their past.
type fieldWatch struct {
	answer
	column column
	Seen
}

func seeFields(ctx context.Context, a answer, c column) (Seen, error) {
	w := fieldWatch{answer: a, column: c}
	var fields []countedField
	for i, f := range a.Delivery.asked.Fields {
		if count := a.Delivery.Profile.Fields[i]; f.Column == c.spelling && a.Delivery.Profile.Rows > 0 && !count.Unseen {
			fields = append(fields, countedField{Field: f, now: count})
		}
	}
	if err := w.recall(ctx, fields); err != nil {
		return w.Seen, err
	}
	for _, f := range fields {
		if err := w.see(ctx, f); err != nil {
			return w.Seen, err
		}
	}
	return w.Seen, nil
}

// A countedField is a field in this delivery, and in those before.
type countedField struct {
	rows.Field
	now rows.FieldCount
	was ledger.FieldMemory
}

func (w *fieldWatch) name(path manifests.Path) string { return w.column.Name + path.String() }

func (w *fieldWatch) see(ctx context.Context, f countedField) error {
	name, all := w.name(f.Path), w.Delivery.Profile.Rows
	next, cause := f.next(all, w.Delivery.ID), always
	wasDue := f.was.Rate*float64(all) >= manifests.EnoughToMiss || min(next.Run, next.Missed) >= manifests.EnoughToMiss
	switch {
	case w.hasChanged(name):
		next = ledger.FieldMemory{}
	case f.now.Present == 0 && (f.was.Gone || wasDue):
		drop, err := w.drop(ctx, f.Field, f.was.Gone)
		if err != nil {
			return err
		}
		if f.was.Missed > 0 {
			drop.Fix = "It is also missing from the last " + words.Count(f.was.Missed, "row") + " that loaded, too few to tell then. " +
				"Have the source restore it, or map any new name back, and fill it in there yourself."
		}
		next, cause = ledger.FieldMemory{Rate: f.was.Rate, Gone: true}, w.report(drop, f.was.Gone)
	case f.now.Misfits.Count > 0 && f.was.Rate > 0:
		cause = w.report(w.retyping(f.Field, f.now.Misfits), f.was.Misfits)
	}
	w.updateColumn(cause, name, func(m *ledger.ColumnMemory) { m.Field = &next })
	return nil
}

// next is what to remember of the field after a delivery of so many rows.
func (f countedField) next(rows int64, delivery string) ledger.FieldMemory {
	m, added := f.was, rows
	if m.Last == delivery { // a retry
		added = 0
	}
	m.Last = delivery
	if f.now.Present == 0 {
		m.Missed += added
		return m
	}
	m.Run += added
	if f.now.Present < rows || m.Missed > 0 {
		m.Run = 0
	}
	m.Rate = nextRate(m.Rate, float64(f.now.Present)/float64(rows))
	m.Gone, m.Missed, m.Misfits = false, 0, f.now.Misfits.Count > 0
	return m
}

// nextRate rises at once and falls slowly, so that a few stragglers on the night of a rename do not make a field rare.
func nextRate(was, now float64) float64 { return max(now, 0.8*was+0.2*now) }

// hasChanged reports whether the comparison of a file's fields has already found that one is dropped or retyped.
func (w *fieldWatch) hasChanged(name string) bool {
	return slices.ContainsFunc(w.Changes, func(c manifests.Change) bool {
		_, isAbove := manifests.PathIn(name, c.Column)
		return c.Kind == manifests.Dropped && isAbove || c.Column == name && (c.Kind == manifests.Dropped || c.Kind == manifests.Retyped)
	})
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

// recall gives each field its past: that of earlier deliveries or, the first time, that of the target.
func (w *fieldWatch) recall(ctx context.Context, fields []countedField) error {
	var doubtful []*countedField
	var asked []rows.Field
	for i, f := range fields {
		known := w.Memory.Columns[w.name(f.Path)].Field
		switch {
		case known != nil:
			fields[i].was = *known
		case f.now.Present < max(w.Delivery.Profile.Rows/2, manifests.EnoughToMiss) || f.now.Misfits.Count > 0:
			doubtful, asked = append(doubtful, &fields[i]), append(asked, rows.Field{Column: w.column.Name, Path: f.Path, Cast: f.Cast})
		}
	}
	if asked == nil || !w.targetHoldsJSON() {
		return nil
	}
	p, err := w.Target.CountFields(ctx, warehouse.StageOf(w.Target.Table), asked)
	if err != nil || p.Rows == 0 {
		return err
	}
	for i, f := range doubtful {
		f.was = ledger.FieldMemory{Rate: float64(p.Fields[i].Present) / float64(p.Rows), Misfits: p.Fields[i].Misfits.Count > 0}
		if p.Fields[i].Present == p.Rows {
			f.was.Run = p.Rows
		}
	}
	return nil
}

func (w *fieldWatch) targetHoldsJSON() bool {
	return w.isInTarget(w.column.Name) && holdsJSON(w.column.Type) && w.Target.SeesFields()
}

// retyping touches only the readers that cast the field.
func (w *fieldWatch) retyping(f rows.Field, misfits rows.Tally) grader.Observation {
	text := manifests.ParseType("text", f.Cast.To.Dialect())
	o := w.usage.Observe(manifests.Change{Kind: manifests.Retyped, Column: w.name(f.Path), To: text})
	o.From = f.Cast.To
	o.Readers = slices.DeleteFunc(slices.Clone(o.Readers), func(r lineage.Reference) bool {
		return r.Certain && !slices.ContainsFunc(r.Fields, func(read lineage.Field) bool { return read.Cast != "" && len(read.Path) == 0 })
	})
	return withTally(o, misfits)
}
