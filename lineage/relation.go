package lineage

import (
	"slices"
	"strings"
	"unique"

	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/words"
)

// A relation is a table or a query's result, in terms of the catalogue's columns. It is never changed once shared.
type relation struct {
	fields   []*field
	rows     []use // what decides which rows it has
	open     bool  // it has columns that are not known
	unlisted []use // what lies behind those

	logic logicHash // of its rows; only in a model
}

// A field is one column of a relation.
type field struct {
	name      string
	from      []use
	loose     bool // its name came from a file or another engine, so neither case nor space against underscore counts
	absent    bool // see Catalog.Absent
	invisible bool // * leaves it out

	logic logicHash // these two only in a model
	typ   string
}

func (f *field) is(name string) bool {
	return f.name == name || f.loose && strings.EqualFold(underscored(f.name), underscored(name))
}

// underscored spares the usual name an allocation, since every reference is compared with every field.
func underscored(name string) string {
	if !strings.Contains(name, " ") {
		return name
	}
	return words.Underscored(name)
}

// mentionedIn reports whether a statement that could not be parsed may name f.
func (f *field) mentionedIn(m script.Mentions) bool {
	if m.Has(f.name) || !f.loose {
		return m.Has(f.name)
	}
	return m.Has(underscored(f.name)) || m.Has(strings.ReplaceAll(f.name, "_", " ")) || m.Has(words.Snake(f.name))
}

// computed reports whether no column's own values come through f, as with a sum.
func (f *field) computed() bool {
	return len(f.from) > 0 && !slices.ContainsFunc(f.from, func(u use) bool { return u.role == 0 && !u.indirect })
}

// present returns the fields that * expands to.
func (r *relation) present() []*field {
	return slices.DeleteFunc(slices.Clone(r.fields), func(f *field) bool { return f.absent })
}

// A use is a dependence on one column of the catalogue.
type use struct {
	column   columnID
	role     Roles // 0 while its value is only carried along, to take the role of whatever uses it next
	how      How   // 0 while only an inner * has passed it on
	indirect bool  // its value was aggregated or only tested, so comparing the result does not make it a key
	unsure   bool
	sealed   bool                // its value has been worked on, so a path into the result is none into the column
	part     unique.Handle[part] // zero for the whole column
	via      *trail
}

// A trail is the views that a use has come through. It is linked backwards so that uses can share it.
type trail struct {
	before *trail
	step   string
	length int
}

func (t *trail) len() int {
	if t == nil {
		return 0
	}
	return t.length
}

func (t *trail) then(step string) *trail { return &trail{t, step, t.len() + 1} }

func (t *trail) names() []string {
	if t == nil {
		return nil
	}
	names := make([]string, t.length)
	for ; t != nil; t = t.before {
		names[t.length-1] = t.step
	}
	return names
}

// union joins two lists of uses without changing either.
func union(a, b []use) []use {
	switch {
	case len(b) == 0:
		return a
	case len(a) == 0:
		return b
	}
	return distinct(slices.Concat(a, b))
}

// distinct drops, in place, the uses that differ from an earlier one only in their trail.
// Without it a chain of CTEs doubles the lists at every step.
func distinct(uses []use) []use {
	if len(uses) < 2 {
		return uses
	}
	if len(uses) <= 64 { // where a scan beats a map
		seen := make([]useKey, 0, 64)
		return slices.DeleteFunc(uses, func(u use) bool {
			repeat := slices.Contains(seen, u.key())
			seen = append(seen, u.key())
			return repeat
		})
	}
	seen := make(map[useKey]bool, len(uses))
	return slices.DeleteFunc(uses, func(u use) bool {
		repeat := seen[u.key()]
		seen[u.key()] = true
		return repeat
	})
}

type useKey struct {
	packed uint64
	part   unique.Handle[part]
}

// key is all of a use but its trail.
func (u use) key() useKey {
	key := uint64(u.column)<<32 | uint64(u.role)<<16 | uint64(u.how)<<8
	if u.indirect {
		key |= 1
	}
	if u.unsure {
		key |= 2
	}
	if u.sealed {
		key |= 4
	}
	return useKey{key, u.part}
}

// repeated returns the fields that share their name with another.
func (r *relation) repeated() []*field {
	count := make(map[string]int, len(r.fields))
	for _, f := range r.present() {
		count[f.name]++
	}
	return slices.DeleteFunc(r.present(), func(f *field) bool { return count[f.name] == 1 })
}
