package observe

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// A mapping is a rename or a cast that bears on a delivery.
type mapping struct {
	column    string // of the target
	arrivesAs string // empty for a cast
	doubled   bool   // both names arrive, so it is not applied
}

// renames are the policy's and, where append loads, those that people have given it.
func (r Reading) renames() map[string]string {
	all := map[string]string{}
	for _, m := range r.mends() {
		if m.ArrivesAs != "" {
			all[m.ArrivesAs] = m.Column
		}
	}
	maps.Copy(all, r.Settings.Renames)
	return all
}

func (r Reading) mends() []ledger.Mend {
	if r.Append == nil {
		return nil
	}
	return r.Memory.Mends
}

func (r Reading) askedToConvert() (columns []string) {
	for _, m := range r.mends() {
		if m.ArrivesAs == "" {
			columns = append(columns, m.Column)
		}
	}
	return columns
}

// A mender applies a feed's renames and casts to one delivery.
type mender struct {
	answer
	*Delivery // in the making, which hides the answer's
	policy    *config.Policy
}

// mend returns the delivery as it is graded. A table's rows are mended too; for a file, the loader is trusted to do that.
func (o Observer) mend(ctx context.Context, r Reading, usage grader.Usage, d Delivery) (Delivery, error) {
	d.stage = warehouse.StageOf(d.Table)
	m := mender{answer{r, usage}, &d, o.Workspace.Policy}
	m.Table.Columns, m.Table.PrimaryKey = slices.Clone(d.Table.Columns), slices.Clone(d.Table.PrimaryKey)
	renames := r.renames()
	for _, arriving := range slices.Sorted(maps.Keys(renames)) {
		if err := m.rename(arriving, renames[arriving]); err != nil {
			return d, err
		}
	}
	d.stage = d.stage.Renamed(d.Table)
	d.Table.Columns = slices.Clone(d.Table.Columns)
	for _, column := range slices.Sorted(maps.Keys(r.Settings.Casts)) {
		if err := m.cast(ctx, column, r.Settings.Casts[column]); err != nil {
			return d, err
		}
	}
	for _, arriving := range slices.Sorted(maps.Keys(renames)) {
		if err := m.renameKey(ctx, arriving, renames[arriving]); err != nil {
			return d, err
		}
	}
	return d, nil
}

// renameKey puts a key within a live column back under its old name, if any row has the new one.
func (m mender) renameKey(ctx context.Context, arriving, target string) error {
	i := m.stage.Find(manifests.TopOf(arriving))
	if m.Source == nil || m.file != nil || i < 0 || !holdsJSON(m.stage.Columns[i].Type) || !m.Source.SeesFields() {
		return nil
	}
	column := m.stage.Columns[i].Name
	from, isKey := manifests.PathIn(arriving, column)
	to, staysInside := manifests.PathIn(target, column)
	if !isKey {
		return nil
	}
	if !staysInside || !slices.Equal(from[:len(from)-1], to[:len(to)-1]) || slices.Contains(from, manifests.Element) {
		return problem.At(m.policy.Place("feeds", m.Name, "renames"), "%s cannot be renamed to %s", arriving, target).
			Try("a key can be renamed only within its own object, and not in an array; use a cast of %s for any other move", column)
	}
	found, err := m.Source.CountFields(ctx, m.stage, []rows.Field{{Column: column, Path: from}})
	if err != nil || found.Fields[0].Present == 0 && found.Rows < warehouse.SampleRows {
		return err
	}
	m.stage = m.Source.MoveKey(m.stage, column, from, to)
	if found.Fields[0].Present > 0 {
		m.mappings = append(m.mappings, mapping{column: column + to.String(), arrivesAs: column + from.String()})
	}
	return nil
}

// spelled returns the side before's column that a name means or, with none, the name as the engine would fold it.
func (m mender) spelled(name string) (c manifests.Column, known bool) {
	if m.Before != nil && m.Before.Find(name) >= 0 {
		return m.Before.Columns[m.Before.Find(name)], true
	}
	if folded, err := manifests.ParseName(name, m.Table.Dialect); err == nil && folded.Schema == "" {
		name = folded.Table
	}
	return manifests.Column{Name: name}, false
}

func (m mender) rename(arriving, target string) error {
	i, j := m.Table.Find(arriving), m.Table.Find(target)
	if m.file != nil && i < 0 && j >= 0 && m.file.Columns[m.Table.Columns[j].Name].Renamed { // by its reader
		i = j
	}
	to, known := m.spelled(target)
	place := m.policy.Place("feeds", m.Name, "renames")
	switch {
	case i < 0:
		return nil
	case j >= 0 && j != i:
		m.mappings = append(m.mappings, mapping{to.Name, m.Table.Columns[i].Name, true})
		return nil
	case !known && m.Basis == locate.LiveTarget:
		return problem.At(place, "%s is to load as %q, which is no column of %s", arriving, target, m.SQLName).
			Try("%s", problem.Suggest(target, columnNames(*m.Before)))
	case m.isInTarget(arriving) && m.Before.Find(arriving) != m.Before.Find(target) && m.hasReaders(arriving):
		return problem.At(place, "%s cannot load as %s: the target has both, and %[1]s is read, so it would be left NULL",
			arriving, target).
			Try("take the rename out of the policy, or run %s", m.policy.ClearCommand(m.Name, "--forget", target))
	}
	if k := slices.Index(m.Table.PrimaryKey, m.Table.Columns[i].Name); k >= 0 {
		m.Table.PrimaryKey[k] = to.Name
	}
	if m.file == nil {
		m.Table.Columns[i].Name = to.Name
	}
	m.mappings = append(m.mappings, mapping{column: to.Name, arrivesAs: arriving})
	return nil
}

func (a answer) hasReaders(column string) bool {
	return a.usage.Before != nil && len(a.usage.Before.Column(a.Before.Columns[a.Before.Find(column)].Name)) > 0
}

func (m mender) cast(ctx context.Context, column, expression string) (err error) {
	to, known := m.spelled(column)
	i := m.Table.Find(column)
	switch {
	case i < 0 && (!known && m.Before != nil || script.MentionsIn(expression, dialect.Of(m.Table.Dialect)).Has(to.Name)):
		return nil // it has been dropped, or is misspelt
	case i >= 0 && known && manifests.Compare(to.Type, m.Table.Columns[i].Type) == "":
		if isNeeded, err := m.hasStrays(ctx, m.Table.Columns[i]); !isNeeded {
			m.Notes = append(m.Notes, fmt.Sprintf("The cast of %s is skipped, as it arrives as %s, like the target's.", to.Name, to.Type))
			return err
		}
		expression = m.Source.OnlyForStrays(m.Table.Columns[i], expression)
	}
	if i >= 0 {
		to.Name = m.Table.Columns[i].Name
	}
	if m.Source != nil && m.file == nil {
		if m.stage, err = m.Source.Cast(ctx, m.stage, to.Name, expression); err != nil {
			return problem.At(m.policy.Place("feeds", m.Name, "casts"), "the cast of %s cannot be run: %w", column, err).
				Try("mend it; it is SQL over the columns that arrive")
		}
		if !known {
			to.Type = m.stage.Columns[m.stage.Find(to.Name)].Type
		}
	}
	switch {
	case i >= 0 && to.Type.Family != "":
		m.Table.Columns[i].Type = to.Type
	case i < 0 && known:
		m.Table = m.Table.Apply(manifests.Change{Kind: manifests.Added, Column: to.Name}, *m.Before)
	case i < 0:
		m.Table.Columns = append(m.Table.Columns, to)
	}
	m.mappings = append(m.mappings, mapping{column: to.Name})
	return nil
}

// seeMappings reports each rename and cast once.
func seeMappings(r Reading, usage grader.Usage) (seen Seen) {
	for _, m := range r.Delivery.mappings {
		o := usage.Observe(manifests.Change{Kind: grader.Mapped, Column: m.column})
		o.Detail = "is computed by the policy's cast"
		if m.arrivesAs != "" {
			o.Detail = "arrives as " + m.arrivesAs
		}
		o.Delivery = o.Detail
		switch {
		case m.doubled:
			o.Kind = grader.Refused
			seen.observe(blockedBy(o, warehouse.Obstacle{
				Cause: fmt.Sprintf("%s is to load as %s, and both arrive", m.arrivesAs, m.column),
				Fix: "Have the source send only one. " +
					"If they are two columns now, take the rename out of the policy, or clear with --forget.",
			}))
		case !slices.Contains(r.Memory.Columns[m.column].Mapped, o.Detail):
			remember := func(c *ledger.ColumnMemory) { c.Mapped = append(slices.Clip(c.Mapped), o.Detail) }
			seen.updateColumn(seen.observe(o), m.column, remember)
		}
	}
	return seen
}
