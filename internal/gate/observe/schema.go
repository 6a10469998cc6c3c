package observe

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// seeSchema ties each change to its readers, and says how the baseline follows.
func seeSchema(r Reading, usage grader.Usage) (seen Seen) {
	seen.update(always, r.refreshBaseline)
	damage := damageByLoader(r)
	arrived := r.Delivery.Table.Index()
	parents, lost := r.lostParents(arrived), map[string][]manifests.Change{}
	for i, c := range r.Changes {
		if parent := parents[c.Column]; parent != "" && c.Kind == manifests.Dropped {
			lost[parent] = append(lost[parent], c)
			continue
		}
		cause := seen.observe(observeChange(r, usage, c, damage[i]))
		if c.Kind == manifests.Dropped && r.Basis.IsTarget() { // so that it is never taken for a column that fills itself
			seen.updateColumn(cause, c.Column, func(*ledger.ColumnMemory) {})
		}
		if c.Kind == manifests.Narrowed && r.Basis.IsTarget() { // which keeps its type, so this would be news for ever
			seen.updateColumn(cause, c.Column, func(m *ledger.ColumnMemory) { m.Narrowed = c.To.String() })
		}
		seen.change(cause, c)
	}
	for _, parent := range slices.Sorted(maps.Keys(lost)) {
		seen.add(seeLostParent(r, usage, parent, lost[parent]))
	}
	known, _ := r.Known()
	expected := known.Index()
	for _, c := range r.Memory.Dropped {
		if !arrived.Has(c.Name) && !expected.Has(c.Name) {
			seen.Echoes = append(seen.Echoes, usage.Observe(manifests.Change{Kind: manifests.Dropped, Column: c.Name, From: c.Type}))
		}
	}
	return seen
}

func observeChange(r Reading, usage grader.Usage, c manifests.Change, damage string) grader.Observation {
	o := usage.Observe(c)
	o.Unsafe = damage
	targetKeepsItsOrder := r.Basis.IsTarget() && !r.Settings.ByPosition()
	if c.Kind == manifests.Reordered && targetKeepsItsOrder {
		o.Readers = nil
	}
	if c.Kind == manifests.Reordered && damage != "" {
		o.Readers = readersOfAny(usage, c.Moved)
	}
	if c.Kind == manifests.Dropped && damage == "" {
		o.Fix = fixForHeir(r, c.Column)
	}
	if r.Plan != nil && c.Kind == manifests.Dropped {
		for _, obstacle := range r.Plan.Obstacles {
			if obstacle.Absent && strings.EqualFold(obstacle.Column, c.Column) {
				o = blockedBy(o, obstacle)
			}
		}
	}
	if c.Kind.ChangesType() {
		o = r.withFit(o)
	}
	return o
}

// readersOfAny are those who would read other values if the columns changed places.
func readersOfAny(usage grader.Usage, columns []string) (readers []lineage.Reference) {
	for _, column := range columns {
		readers = withReaders(readers, usage.Observe(manifests.Change{Kind: manifests.Dropped, Column: column}).Readers)
	}
	return readers
}

// withReaders adds those of more that are not there yet.
func withReaders(readers, more []lineage.Reference) []lineage.Reference {
	for _, reader := range more {
		if !slices.ContainsFunc(readers, func(have lineage.Reference) bool { return have.Consumer == reader.Consumer }) {
			readers = append(slices.Clip(readers), reader)
		}
	}
	return readers
}

// withFit adds to a change of type what the rows, and any plan to append them, say of it.
func (r Reading) withFit(o grader.Observation) grader.Observation {
	o.FitsTarget = o.Kind == manifests.Narrowed && r.Basis.IsTarget()
	o.WithinLimit = r.isWithinLimit(o.Column)
	if r.Delivery.file != nil && r.Delivery.file.Columns[o.Column] != nil {
		o = withTally(o, r.Delivery.file.Columns[o.Column].Misfits)
	}
	if r.Plan != nil && r.Basis == locate.LiveTarget && !o.FitsTarget && r.Before.Find(o.Column) >= 0 {
		fit := r.Plan.Fits[o.Column]
		o.Convertible = fit.Survives
		o.Converted = fit.Converted || !r.Plan.Loads() // then the rows went in as the target has them
		o.AskedToConvert = slices.Contains(r.askedToConvert(), o.Column)
		if o.AskedToConvert && fit.Misfits.Count > 0 {
			o = withTally(o, fit.Misfits)
			o.Fix = "It is still to be converted, but not every value fits " + o.From.String() + ". Have the source send values that fit."
		}
	}
	return o
}

// refreshBaseline starts the baseline, and gives it what is news without being a change.
func (r Reading) refreshBaseline(m *ledger.Memory) {
	arrived := r.Delivery.Table
	if r.Basis != locate.Baseline || m.Baseline == nil {
		start, _ := r.Known()
		start = r.withEarlierFields(start)
		start.Columns = slices.DeleteFunc(slices.Clone(start.Columns), r.fillsItself)
		m.Baseline = &start
	}
	if r.Basis.IsTarget() && r.orderIsOld() {
		m.Baseline = new(m.Baseline.Apply(manifests.Change{Kind: manifests.Reordered}, arrived))
	}
	m.Baseline = new(refined(*m.Baseline, arrived, learn))
	isBack := arrived.Index().Has
	m.Dropped = slices.DeleteFunc(m.Dropped, func(c manifests.Column) bool { return isBack(c.Name) })
}

// refined returns the baseline with each column refined by the one that arrived.
func refined(baseline, arrived manifests.Table, refine func(known *manifests.Column, arrived manifests.Column)) manifests.Table {
	baseline.Columns = slices.Clone(baseline.Columns)
	for i, j := range manifests.Pair(baseline, arrived) {
		if j >= 0 {
			refine(&baseline.Columns[i], arrived.Columns[j])
		}
	}
	return baseline
}

// learn takes a type for a column that was always empty, and any NOT NULL gained.
func learn(known *manifests.Column, arrived manifests.Column) {
	known.NotNull = known.NotNull || arrived.NotNull
	if known.Type.Family == "" {
		known.Type = arrived.Type
	}
	completeType(known, arrived)
	known.Fields = learnFields(known.Fields, arrived.Fields)
}

// learnFields follows the rates, and a type for a field that was always null.
func learnFields(known, arrived []manifests.Field) []manifests.Field {
	if known == nil {
		return arrived
	}
	known = slices.Clone(known)
	for _, f := range arrived {
		switch i := slices.IndexFunc(known, func(k manifests.Field) bool { return slices.Equal(k.Path, f.Path) }); {
		case i >= 0:
			known[i].Rate, known[i].Type = nextRate(known[i].Rate, f.Rate), cmp.Or(known[i].Type, f.Type)
		case slices.Contains(f.Path, manifests.Element) && f.Rate > 0: // as the first elements of an array are no finding
			known = append(known, f)
		}
	}
	return known
}

// completeType gives a type the parameters that an earlier release did not read.
func completeType(known *manifests.Column, arrived manifests.Column) {
	if dialect.Of(known.Type.Dialect()).Types.IsIncomplete(known.Type.String(), arrived.Type.String()) {
		known.Type = arrived.Type
	}
}

func acceptChanges(m *ledger.Memory, changes []manifests.Change, arrived manifests.Table) {
	m.Baseline = new(m.Baseline.ApplyAll(changes, arrived))
	isRemembered := map[string]bool{}
	for _, c := range m.Dropped {
		isRemembered[c.Name] = true
	}
	for _, c := range changes {
		if c.Kind == manifests.Dropped && !isRemembered[c.Column] {
			m.Dropped = append(m.Dropped, manifests.Column{Name: c.Column, Type: c.From})
		}
	}
}
