package gate

import (
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// An inspection is the work on one feed's delivery, up to its findings. It reads the ledger's memory and never writes it.
type inspection struct {
	name string
	feed config.Feed
	estate.Shape
	memory   ledger.Memory
	accepted map[string]manifests.Type // the types that accepted findings gave to columns
	err      error

	appends      bool // the verdict is on the gate's own append
	previews     bool // which is not to run now
	loadID       string
	lastNamed    ledger.Naming
	lastDelivery string
	plan         *warehouse.Plan

	files       []string
	shownAs     string // the name of a lone file, if not its path
	quarantined bool   // the files were found there
	file        *delivery.Delivery
	after       manifests.Table
	given       bool // after was handed over, and there is nothing to read
	asked       rows.Request
	profile     *rows.Profile
	delivery    string
	repeats     bool // it is the last delivery again, and nothing identifies it
	changes     []manifests.Change

	usage        grader.Usage
	gaps         []lineage.Gap
	observations []grader.Observation
	echoes       []grader.Observation
	lessons      []lesson
	notes        []string
}

// A lesson is a change to the feed's memory, made if the load goes on.
type lesson struct {
	finding string // if set, only if this finding was reported
	learn   func(*ledger.Memory)
}

func (in *inspection) learn(finding string, f func(*ledger.Memory)) {
	in.lessons = append(in.lessons, lesson{finding, f})
}

func (in *inspection) learnColumn(finding, column string, f func(*ledger.ColumnMemory)) {
	in.learn(finding, func(m *ledger.Memory) {
		if m.Columns == nil {
			m.Columns = map[string]ledger.ColumnMemory{}
		}
		c := m.Columns[column]
		f(&c)
		m.Columns[column] = c
	})
}

// observe notes an observation, and returns the ID that its finding will have.
func (in *inspection) observe(o grader.Observation) string {
	in.observations = append(in.observations, o)
	return o.ID(in.name)
}

// own leaves out the columns that the loader owns.
func (in *inspection) own(t manifests.Table) manifests.Table {
	t.Columns = slices.DeleteFunc(slices.Clone(t.Columns), func(c manifests.Column) bool { return in.feed.Owns(c.Name) })
	return t
}

// known is the table that SQL is resolved against, under the name that SQL uses: the side before or, with none, the delivery.
func (in *inspection) known() (t manifests.Table, ok bool) {
	switch {
	case in.Before != nil:
		t = *in.Before
	case in.after.Columns != nil:
		t = in.after
	case in.Source != nil && in.Source.Exists:
		t = in.Source.Table
	default:
		return t, false
	}
	t.Name = in.Name
	return t, true
}

// compare finds the changes to the schema.
func (in *inspection) compare() {
	if in.Before == nil {
		return
	}
	before, after := in.own(*in.Before), in.own(in.after)
	if in.Basis != estate.LiveTarget {
		in.changes = manifests.Diff(before, after)
		return
	}
	before.Columns = slices.DeleteFunc(before.Columns, in.fillsItself)
	in.changes = slices.DeleteFunc(manifests.Diff(in.supplied(before), in.supplied(after)), func(c manifests.Change) bool {
		// What fits a live target is no finding, whatever the source declares.
		return c.Kind == manifests.Narrowed || c.Kind == manifests.Nullable || c.Kind == manifests.Reordered && in.orderIsOld()
	})
}

// supplied leaves out, in place, the columns that the target computes for itself.
func (in *inspection) supplied(t manifests.Table) manifests.Table {
	generated := func(c manifests.Column) bool { return c.Generated != "" }
	if slices.ContainsFunc(in.Before.Columns, generated) { // seldom, and Find is slow on a wide table
		t.Columns = slices.DeleteFunc(t.Columns, func(c manifests.Column) bool {
			i := in.Before.Find(c.Name)
			return i >= 0 && generated(in.Before.Columns[i])
		})
	}
	return t
}

// orderIsOld reports whether a delivery that is loaded by name has its columns as the last one had them.
// A target takes new columns at its end, so its own order drifts from the source's without any change there.
func (in *inspection) orderIsOld() bool {
	return in.memory.Baseline != nil && !in.feed.ByPosition() &&
		!slices.ContainsFunc(manifests.Diff(*in.memory.Baseline, in.after), func(c manifests.Change) bool { return c.Kind == manifests.Reordered })
}

// additions returns the known table with the new columns in their places, and their names.
func (in *inspection) additions() (t manifests.Table, names []string) {
	t, _ = in.known()
	for _, c := range in.changes {
		if c.Kind == manifests.Added {
			t, names = t.Apply(c, in.after), append(names, c.Column)
		}
	}
	if in.after.Dialect != t.Dialect { // nobody knows yet in which case the target will spell them
		t.Dialect = ""
	}
	return t, names
}

// observeSchema ties each change to its readers, and plans how the baseline follows.
func (in *inspection) observeSchema() {
	start, _ := in.known()
	start.Columns = slices.DeleteFunc(slices.Clone(start.Columns), in.fillsItself)
	after := in.after
	in.learn("", func(m *ledger.Memory) {
		if in.Basis != estate.Baseline || m.Baseline == nil {
			m.Baseline = &start
		}
		if in.Basis == estate.LiveTarget && in.orderIsOld() {
			m.Baseline = new(m.Baseline.Apply(manifests.Change{Kind: manifests.Reordered}, after))
		}
		m.Baseline = new(refined(*m.Baseline, after))
		m.Dropped = slices.DeleteFunc(m.Dropped, func(c manifests.Column) bool { return after.Find(c.Name) >= 0 })
	})
	unsafe := in.unsafeChanges()
	for i, c := range in.changes {
		o := in.usage.Observe(c)
		if o.Unsafe = unsafe[i]; c.Kind == manifests.Reordered && in.Basis == estate.LiveTarget && !in.feed.ByPosition() {
			o.Readers = nil // the target keeps its own order
		}
		if in.appends {
			in.blockedByDrop(&o)
		}
		if in.file != nil && c.Kind.ChangesType() {
			misfits := in.file.Columns[c.Column].Misfits
			o.Rows, o.First, o.Samples = misfits.Count, misfits.At, misfits.Samples
		}
		finding := in.observe(o)
		if c.Kind == manifests.Dropped && in.Basis == estate.LiveTarget { // so that it is never taken for a column that fills itself
			in.learnColumn(finding, c.Column, func(*ledger.ColumnMemory) {})
		}
		in.learn(finding, func(m *ledger.Memory) {
			m.Baseline = new(m.Baseline.Apply(c, after))
			if c.Kind == manifests.Dropped && !slices.ContainsFunc(m.Dropped, func(d manifests.Column) bool { return d.Name == c.Column }) {
				m.Dropped = append(m.Dropped, manifests.Column{Name: c.Column, Type: c.From})
			}
		})
	}
	for _, c := range in.memory.Dropped {
		if known, _ := in.known(); after.Find(c.Name) < 0 && known.Find(c.Name) < 0 {
			o := in.usage.Observe(manifests.Change{Kind: manifests.Dropped, Column: c.Name, From: c.Type})
			in.echoes = append(in.echoes, o)
		}
	}
}

// refined takes from after what is news and no change: a type for a column that was always empty, and a NOT NULL gained.
func refined(baseline, after manifests.Table) manifests.Table {
	baseline.Columns = slices.Clone(baseline.Columns)
	for i, j := range manifests.Pair(baseline, after) {
		if c := &baseline.Columns[i]; j >= 0 {
			if c.NotNull = c.NotNull || after.Columns[j].NotNull; c.Type.Family == "" {
				c.Type = after.Columns[j].Type
			}
		}
	}
	return baseline
}
