package lineage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// A Category says what a change to a model makes necessary.
type Category string

// The categories.
const (
	Metadata    Category = "METADATA"     // nothing is rebuilt
	NonBreaking Category = "NON_BREAKING" // the model is rebuilt, as are those whose * takes in a new column
	Breaking    Category = "BREAKING"     // the model is rebuilt, and what is downstream of the change
)

func (c Category) or(o Category) Category {
	order := []Category{Metadata, NonBreaking, Breaking}
	return order[max(slices.Index(order, c), slices.Index(order, o), 0)]
}

// A ChangeType is a sort of change to a model.
type ChangeType string

// The types.
const (
	ColumnAdded       ChangeType = "COLUMN_ADDED"
	ColumnRemoved     ChangeType = "COLUMN_REMOVED"
	ColumnTypeChanged ChangeType = "COLUMN_TYPE_CHANGED"
	SQLLogicChanged   ChangeType = "SQL_LOGIC_CHANGED"
	TableAdded        ChangeType = "TABLE_ADDED"
	TableRemoved      ChangeType = "TABLE_REMOVED"
	ConfigChanged     ChangeType = "CONFIG_CHANGED"
)

// A ModelChange is how one model differs. A change of formatting alone has no types.
type ModelChange struct {
	Model    string         `json:"model"`
	Category Category       `json:"category"`
	Types    []ChangeType   `json:"types"`
	Columns  []ColumnChange `json:"columns,omitempty"`
	Rows     bool           `json:"rows,omitempty"`   // its rows may differ, so everything downstream may
	Reason   string         `json:"reason,omitempty"` // for what the columns do not explain
}

// A ColumnChange is how one output column differs. A rename is a removal and an addition.
type ColumnChange struct {
	Column string     `json:"column"`
	Type   ChangeType `json:"type"`
	From   string     `json:"from,omitempty"` // types, where they are known
	To     string     `json:"to,omitempty"`
}

func (c *ModelChange) add(t ChangeType, category Category) {
	c.Category = c.Category.or(category)
	if !slices.Contains(c.Types, t) {
		c.Types = append(c.Types, t)
	}
}

func (c *ModelChange) addRows(t ChangeType, reason string) {
	c.add(t, Breaking)
	c.Rows = true
	c.Reason = cmp.Or(c.Reason, reason)
}

// edited reports whether anyone has touched the model.
func edited(was, now *node) bool {
	sameColumn := func(a, b manifests.Column) bool {
		return a.Name == b.Name && a.Type == b.Type && a.NotNull == b.NotNull
	}
	return strings.TrimSpace(was.SQL) != strings.TrimSpace(now.SQL) || !slices.EqualFunc(was.Columns, now.Columns, sameColumn) ||
		was.RowSettings != now.RowSettings || was.StorageSettings != now.StorageSettings || was.Description != now.Description
}

// addition is the change for a new model. It breaks nothing, unless it changes a table that was there before.
func addition(n *node, before *Project) ModelChange {
	c := ModelChange{Model: n.Name, Category: NonBreaking, Types: []ChangeType{TableAdded}}
	for _, t := range n.writes {
		known := before.undeclared[t.Table] != nil || before.order != nil && closest(before.cat.byKey[t.entry.key], t.Table, nil) != nil
		if known && !n.hasTemporary(t.entry.key) {
			c.addRows(TableAdded, "it changes "+t.Name)
		}
	}
	return c
}

// differences compares a model with what it was. One that nobody has edited can still differ, through a *.
func differences(was, now *node, d manifests.Dialect) ModelChange {
	c := ModelChange{Model: now.Name, Category: Metadata, Types: []ChangeType{}}
	rewritten := strings.TrimSpace(was.SQL) != strings.TrimSpace(now.SQL)
	switch {
	case was.opaque || now.opaque:
		if rewritten {
			c.addRows(SQLLogicChanged, "its text changed, and cannot be followed")
		}
	case was.Source && now.Source && (was.Columns == nil || now.Columns == nil): // one side does not know its columns
	default:
		c.compareQueries(was, now, rewritten, d)
	}
	if was.RowSettings != now.RowSettings {
		c.addRows(ConfigChanged, "a setting that can alter its rows changed")
	}
	if was.StorageSettings != now.StorageSettings || was.storage != now.storage && !was.opaque && !now.opaque {
		c.add(ConfigChanged, NonBreaking)
	}
	if was.Description != now.Description {
		c.add(ConfigChanged, Metadata)
	}
	return c
}

// keyed gives each field a name of its own, since a query may repeat one.
func keyed(rel *relation, d manifests.Dialect) (keys []string, byKey map[string]*field) {
	byKey = make(map[string]*field, len(rel.fields))
	for _, f := range rel.fields {
		key := f.name
		if d.IgnoresCase() || f.loose {
			key = strings.ToLower(key)
		}
		for n, name := 2, key; byKey[key] != nil; n++ {
			key = name + "\x00" + strconv.Itoa(n)
		}
		keys = append(keys, key)
		byKey[key] = f
	}
	return keys, byKey
}

func (c *ModelChange) compareColumns(was, now *relation, d manifests.Dialect) {
	oldKeys, olds := keyed(was, d)
	newKeys, news := keyed(now, d)
	note := func(change ColumnChange, category Category) {
		c.Columns = append(c.Columns, change)
		c.add(change.Type, category)
	}
	for _, key := range oldKeys {
		a, b := olds[key], news[key]
		switch {
		case b == nil:
			note(ColumnChange{a.name, ColumnRemoved, a.typ, ""}, Breaking)
		case a.typ != b.typ && manifests.Compare(manifests.ParseType(a.typ, d), manifests.ParseType(b.typ, d)) != "":
			note(ColumnChange{a.name, ColumnTypeChanged, a.typ, b.typ}, Breaking)
		case a.logic != b.logic:
			note(ColumnChange{Column: a.name, Type: SQLLogicChanged}, Breaking)
		}
	}
	for _, key := range newKeys {
		if olds[key] == nil {
			note(ColumnChange{news[key].name, ColumnAdded, "", news[key].typ}, NonBreaking)
		}
	}
	kept := func(keys []string, other map[string]*field) []string {
		return slices.DeleteFunc(keys, func(key string) bool { return other[key] == nil })
	}
	if !slices.Equal(kept(oldKeys, news), kept(newKeys, olds)) {
		c.add(SQLLogicChanged, Breaking)
		c.Reason = "its columns are in another order"
	}
}

func (c *ModelChange) compareQueries(was, now *node, rewritten bool, d manifests.Dialect) {
	c.compareColumns(was.output, now.output, d)
	if was.output.open && !now.output.open {
		c.closeStar(was.knownUpstream(), now.output)
	}
	if len(now.output.repeated()) > len(was.output.repeated()) {
		c.addRows(SQLLogicChanged, "two of its columns now have one name, which no table can")
	}
	if was.output.logic != now.output.logic || was.output.open != now.output.open {
		c.addRows(SQLLogicChanged, "what decides its rows changed")
	} else if rewritten && c.Category == Metadata && was.allLogic != now.allLogic {
		c.addRows(SQLLogicChanged, "its logic changed, in a part that no output was traced to")
	}
}

// closeStar is for a model that took columns that are not declared with a *, and now names its own. Those that it names are not new.
func (c *ModelChange) closeStar(known []string, now *relation) {
	isNew := func(name string) bool {
		return known != nil && !slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, name) })
	}
	c.Columns = slices.DeleteFunc(c.Columns, func(each ColumnChange) bool { return each.Type == ColumnAdded && !isNew(each.Column) })
	if !slices.ContainsFunc(c.Columns, func(each ColumnChange) bool { return each.Type == ColumnAdded }) {
		c.Types = slices.DeleteFunc(c.Types, func(t ChangeType) bool { return t == ColumnAdded })
	}
	if known == nil {
		known = []string{"*"}
	}
	for _, name := range known {
		if !slices.ContainsFunc(now.fields, func(f *field) bool { return strings.EqualFold(f.name, name) }) {
			c.Columns = append(c.Columns, ColumnChange{Column: name, Type: ColumnRemoved})
			c.add(ColumnRemoved, Breaking)
		}
	}
	c.Reason = "it took every column with a *, and now has only those that it names"
}

// knownUpstream returns the Known columns of the sources that a model takes in with a *, directly or through others.
func (n *node) knownUpstream() []string {
	known := slices.Clone(n.Known)
	for _, parent := range n.reads {
		isTakenIn := slices.ContainsFunc(n.output.unlisted, func(u use) bool { return u.column == parent.rest })
		if parent != n && parent.output.open && isTakenIn {
			known = append(known, parent.knownUpstream()...)
		}
	}
	return known
}
