package lineage

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/sql/scan"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// An item is one relation in a FROM, under the name that the query uses for it.
type item struct {
	alias string
	table manifests.Name // if it is a table without an alias, and so may be qualified further
	*relation

	base  *entry    // if it is a table of the catalogue
	place logicHash // in its statement

	value   *field // if each of its rows is one value, as with UNNEST
	isTyped bool   // all the fields of that value are known
}

// A slot is a field as a bare name or a * finds it.
type slot struct {
	field *field
	item  *item
}

// A frame is what one entry of a FROM list, joins and all, brings into scope.
type frame struct {
	items []*item
	slots []slot
}

func frameOf(it *item) frame {
	f := frame{items: []*item{it}, slots: make([]slot, len(it.fields))}
	for i, field := range it.fields {
		f.slots[i] = slot{field, it}
	}
	return f
}

// flatten returns the frames as one relation: what * stands for.
func flatten(frames ...frame) *relation {
	rel := &relation{}
	for _, f := range frames {
		for _, s := range f.slots {
			rel.fields = append(rel.fields, s.field)
		}
		for _, it := range f.items {
			rel.open = rel.open || it.open && !it.isTyped
			rel.unlisted = union(rel.unlisted, it.unlisted)
		}
	}
	return rel
}

// A scope is the names that one level of a query can see.
type scope struct {
	parent  *scope
	ctes    []*cte
	frames  []frame
	aliases []*field // the select list so far, where the dialect lets later expressions use it
	windows []*pg.Node
	groups  bool // its select list has an aggregate
	levels  bool // CONNECT BY has made LEVEL a column

	unaliased []*field // of the select list, where ORDER BY cannot use their names
	shields   []use    // without one of them, a subquery's aggregate would be this query's, and leave it one row
}

// depth counts the queries around it.
func (s *scope) depth() (n int) {
	for s = s.parent; s != nil; s = s.parent {
		n += min(len(s.frames), 1)
	}
	return n
}

// column finds the fields that a column reference means. Several mean that it is ambiguous.
func (r *resolver) column(sc *scope, names []string, location int32) []slot {
	name := names[len(names)-1]
	r.noteResolved(location)
	if scan.IsWild(name) {
		return r.templatedColumns(sc, names, location)
	}
	var found []slot
	if len(names) == 1 || scan.IsWild(names[len(names)-2]) {
		found = r.bareColumn(sc, name, location)
	} else if it := r.item(sc, names[:len(names)-1]); it != nil {
		found = r.columnOf([]frame{frameOf(it)}, name, location)
		if found == nil && r.dialect.RowsAreValues && r.cat.routines[strings.ToLower(name)] != nil { // t.f is another way to write f(t)
			found = []slot{{r.wholeRow(it.relation, location), it}}
		}
	}
	switch {
	case len(found) > 1 && found[0].item != found[1].item && !found[0].item.open && !found[1].item.open:
		r.fail(location, "column %q is ambiguous", name)
	case len(found) == 0 && !r.isPseudoColumn(sc, names) && !r.isVariable(names) && !r.isString(location):
		r.fail(location, "column %q is not in any known table", strings.Join(names, "."))
	}
	return found
}

func (r *resolver) bareColumn(sc *scope, name string, location int32) []slot {
	var fallback []slot
	for s := sc; s != nil; s = s.parent {
		if found := r.knownOrAlias(s, name); found != nil {
			return append(found, r.possibleMembers(sc, s, name)...)
		}
		if r.dialect.UnnestsValues {
			if found := r.rowNamedBy(s.frames, name, location); found != nil {
				return found
			}
		}
		// A column of an open relation may yet belong to an outer query, so the search goes on.
		if fallback == nil {
			fallback = r.columnOf(s.frames, name, location)
		}
	}
	it := r.item(sc, []string{name})
	if it != nil && (r.dialect.AliasesAreRows || r.dialect.RowsAreValues && (fallback == nil || !it.open)) {
		return []slot{{r.wholeRow(it.relation, location), it}}
	}
	return fallback
}

// knownOrAlias finds a name at one level. The alias of an element hides a column, as in FROM t, UNNEST(hits) AS hits.
func (r *resolver) knownOrAlias(s *scope, name string) []slot {
	if r.dialect.UnnestsValues {
		if it := r.item(&scope{frames: s.frames}, []string{name}); it != nil && it.value != nil {
			return nil
		}
	}
	if found := r.known(s.frames, name, false); found != nil {
		return found
	}
	if i := slices.IndexFunc(s.aliases, func(f *field) bool { return r.same(f.name, name) }); i >= 0 {
		return []slot{{s.aliases[i], itemBehind(s, s.aliases[i])}}
	}
	return nil
}

// itemBehind finds the FROM item that an alias draws on, so that comparing the alias can be seen as a join.
func itemBehind(sc *scope, alias *field) *item {
	for _, f := range sc.frames {
		for _, s := range f.slots {
			if len(s.field.from) > 0 && len(alias.from) > 0 && s.field.from[0].column == alias.from[0].column {
				return s.item
			}
		}
	}
	return &item{relation: &relation{}}
}

// known finds the present, or else the absent, fields of that name. An exact spelling hides the others.
func (r *resolver) known(frames []frame, name string, absent bool) []slot {
	var found []slot
	spaced := strings.Contains(name, " ")
	for _, f := range frames {
		for _, s := range f.slots {
			if mayMatch(s.field, name, spaced) && s.field.absent == absent && r.answersTo(s.field, name) {
				found = addMatch(found, s, name)
			}
		}
	}
	return found
}

// mayMatch is a quick test, by length and last letter, since every reference is compared with every field in scope.
func mayMatch(f *field, name string, spaced bool) bool {
	if len(f.name) != len(name) || name == "" {
		return f.loose && (len(f.name) > len(name) || spaced)
	}
	last := len(name) - 1
	return f.name[last]|0x20 == name[last]|0x20 || name[last] >= utf8.RuneSelf || f.loose
}

// addMatch adds a slot that answers to name. Of two spellings in one item, the exact one wins, and otherwise the first.
func addMatch(found []slot, s slot, name string) []slot {
	last := len(found) - 1
	rivals := last >= 0 && found[last].item == s.item && found[last].field.name != s.field.name
	if !rivals {
		return append(found, s)
	}
	if s.field.name == name {
		found[last] = s
	}
	return found
}

func (r *resolver) answersTo(f *field, name string) bool {
	if len(f.name) != len(name) { // the spaces differ, or the engine has cut the name and a manifest has not
		cut := r.dialect.CutsLongNames && len(f.name) > len(name) && len(name) > r.dialect.LongestName-utf8.UTFMax
		return f.loose && (f.is(name) || cut && strings.EqualFold(f.name[:len(name)], name))
	}
	return f.is(name) || r.same(f.name, name)
}

// respelled finds the columns of a file that a loader may have given a name: order_total for orderTotal, or for Order Total ($).
func respelled(frames []frame, name string) (found []slot) {
	for _, f := range frames {
		for _, s := range f.slots {
			if s.field.loose && words.SameLetters(s.field.name, name) {
				found = addMatch(found, s, name)
			}
		}
	}
	return found
}

// columnOf tries, in turn, a known column, an absent one, Snowflake's $n,
// and then a loader's spelling or the unknown columns of open relations.
func (r *resolver) columnOf(frames []frame, name string, location int32) []slot {
	for _, absent := range [...]bool{false, true} {
		if found := r.known(frames, name, absent); found != nil {
			return found
		}
	}
	n, ok := dollarPosition(name)
	if ok && len(frames) > 0 {
		if f := r.nth(flatten(frames...), n, location); f != nil {
			return []slot{{f, frames[0].items[0]}}
		}
	}
	found := respelled(frames, name)
	for _, f := range frames {
		for _, it := range f.items {
			if it.value != nil {
				found = append(found, slot{r.member(it.value, name), it})
			} else if it.open {
				unknown := &field{name: name, from: r.cat.project.name(it.unlisted, name)}
				unknown.logic = hashOf(strings.ToLower(name)).and(it.place)
				found = append(found, slot{unknown, it})
			}
		}
	}
	return found
}

// dollarPosition reads a name such as $2.
func dollarPosition(name string) (int, bool) {
	digits, found := strings.CutPrefix(name, "$")
	if !found {
		return 0, false
	}
	n, err := strconv.Atoi(digits)
	return n, err == nil
}

// nth returns the field at a position from 1. Every field up to it is read, since losing one would shift it.
func (r *resolver) nth(rel *relation, n int, location int32) *field {
	fields := rel.present()
	if n < 1 || n > len(fields) {
		return nil
	}
	read := r.consume(&relation{fields: fields[:n]}, ByShape|ByPosition, location).fields
	read[n-1].from = union(read[n-1].from, byPosition(read[:n-1]))
	return read[n-1]
}

// byPosition returns the uses that have come to their places through a *, and so would shift.
func byPosition(fields []*field) (uses []use) {
	for _, f := range fields {
		for _, u := range f.from {
			u.indirect = true
			if u.how&ByPosition != 0 {
				uses = append(uses, u)
			}
		}
	}
	return uses
}

// wholeRow is a relation's row used as one value.
func (r *resolver) wholeRow(rel *relation, location int32) *field {
	row := &field{from: rel.unlisted, logic: rel.fieldLogic()}
	for _, f := range r.consume(rel, ByShape|ByPosition, location).fields {
		row.from = append(slices.Clip(row.from), f.from...)
	}
	row.from = sealed(row.from)
	return row
}

// item finds the FROM item that a qualifier names.
func (r *resolver) item(sc *scope, qualifier []string) *item {
	name := manifests.NameOf(qualifier...)
	for s := sc; s != nil; s = s.parent {
		for _, f := range s.frames {
			for _, it := range f.items {
				if r.same(it.alias, name.Table) && (len(qualifier) == 1 || it.table.Matches(name)) {
					return it
				}
			}
		}
	}
	return nil
}

func (r *resolver) isPseudoColumn(sc *scope, names []string) bool {
	name := strings.ToLower(names[len(names)-1])
	isLevel := r.dialect.HasConnectBy && name == "level" && sc != nil && sc.levels
	return isLevel || r.dialect.PseudoColumns.Has(name)
}

// isString reports whether the engine takes the quoted name at a location for a string, as no column has it.
func (r *resolver) isString(location int32) bool {
	return r.dialect.Grammar.QuotedNamesMayBeStrings && strings.HasPrefix(r.job.Text[location:], `"`)
}
