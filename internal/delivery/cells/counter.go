// Package cells counts and types the cells of one file, whatever its format.
//
// Start with [NewCounter]. A format names the columns, counts the rows into batches and merges those in order;
// [Counter.Result] then says what the file held. Each value is tested against the type that is expected, and a type is
// inferred only where none is. The package reads no files.
package cells

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// MaxColumns is far above real use.
const MaxColumns = 10_000

// Options say what is expected of the cells, and what to find out about them.
type Options struct {
	Table     *manifests.Table          // nil if nothing is known; then types are inferred
	Accepted  map[string]manifests.Type // types that earlier files had in place of the table's
	Formats   map[string]string         // of each column of the last accepted file; "" if its values showed none
	Dialect   manifests.Dialect         // of the types that are inferred
	Renames   map[string]string         // the file's name for a column, and the table's
	Nulls     []string                  // in place of NULL and \N
	Request   rows.Request
	AllValues bool // gather the values of every column, not only those requested
}

// A Counter adds up the rows of one file.
type Counter struct {
	options Options
	origin  Origin
	find    func(name string) int // an expected column
	plans   []*Plan
	key     []int // the key's columns; -1 for one not yet seen

	total      Batch
	seenKeys   *KeySet
	duplicates tally
	notes      []string
	trailer    int
}

// NewCounter returns a counter with no columns. The files of one delivery share seenKeys.
func NewCounter(origin Origin, o Options, seenKeys *KeySet) *Counter {
	c := &Counter{options: o, origin: origin, seenKeys: seenKeys, key: slices.Repeat([]int{-1}, len(o.Request.Key))}
	c.find = o.Table.Index().Find
	return c
}

// Columns returns the plan of each column, in the order of a row's cells.
func (c *Counter) Columns() []*Plan { return c.plans }

// Rows returns how many rows have been merged.
func (c *Counter) Rows() int64 { return c.total.rows }

// AllNull reports whether a column has had nothing but NULL in the rows that have been merged.
func (c *Counter) AllNull(column int) bool {
	return c.total.columns[column].nulls.count >= c.total.rows
}

// CountTrailerRow records a row that was found to be a total or a footer.
func (c *Counter) CountTrailerRow() { c.trailer++ }

// Note adds a remark for the user to the result.
func (c *Counter) Note(format string, args ...any) {
	c.notes = append(c.notes, c.origin.Prefix+fmt.Sprintf(format, args...))
}

// AddColumns adds the columns of a file that names them all at its start, on the given line.
func (c *Counter) AddColumns(names []string, line int) error {
	seen := map[string]int{}
	for i, name := range names {
		key := words.Underscored(strings.ToLower(name))
		first, isRepeat := seen[key]
		if isRepeat && key != "" && !c.expectsBoth(names[first], name) {
			return c.repeatedName(names, first, i, line)
		}
		seen[key] = i
	}
	for _, name := range names {
		if name == "" {
			c.AddNameless()
		} else {
			c.AddColumn(name, false).Present = true
		}
	}
	return nil
}

func (c *Counter) repeatedName(names []string, first, second, line int) error {
	cause := fmt.Sprintf(" are both named %q", names[first])
	if names[first] != names[second] {
		cause = fmt.Sprintf(", %q and %q, would have one name once loaded", names[first], names[second])
	}
	return c.origin.Errorf(line, "columns %d and %d%s", first+1, second+1, cause).Try("rename or remove one of them")
}

// AddNameless adds a column that has no name in the header. It is left out of the result if it has no value either.
func (c *Counter) AddNameless() {
	p := c.AddColumn(NameByPosition(len(c.plans)), false)
	p.Present, p.nameless = true, true
}

// NameByPosition names the column at an index, where the file does not.
func NameByPosition(index int) string { return "column_" + strconv.Itoa(index+1) }

// expectsBoth reports whether two names that look alike are different columns of the expected table.
func (c *Counter) expectsBoth(a, b string) bool {
	i, j := c.find(a), c.find(b)
	return i >= 0 && j >= 0 && i != j
}

// AddColumn adds a column under the name that the file gives it. It is left out of the result until it is set Present.
func (c *Counter) AddColumn(name string, isNested bool) *Plan {
	inTable := c.renamed(name)
	p := newPlan(inTable, c.Expected(inTable, isNested), isNested, c.options)
	p.header, p.renamed = name, inTable != name
	if i := slices.IndexFunc(c.options.Request.Key, p.isNamed); i >= 0 {
		c.key[i] = len(c.plans)
		p.inKey = true
	}
	c.plans = append(c.plans, p)
	return p
}

// renamed returns the table's name for a column. Of two that would have the same, the second takes the name that was to be replaced,
// so that a file with both names still has both.
func (c *Counter) renamed(name string) string {
	for _, arriving := range slices.Sorted(maps.Keys(c.options.Renames)) {
		target := c.options.Renames[arriving]
		switch {
		case !isSpelled(name, arriving) && !isSpelled(name, target):
		case isSpelled(arriving, target): // only letter case parts them
			return target
		case slices.ContainsFunc(c.plans, func(p *Plan) bool { return isSpelled(p.Name, target) }):
			return arriving
		case isSpelled(name, arriving):
			return target
		}
	}
	return name
}

func isSpelled(name, as string) bool {
	return manifests.Table{Columns: []manifests.Column{{Name: name}}}.Find(as) == 0
}

// Expected returns the expected column that a name means, or nil. The letter case of a nested key may count.
func (c *Counter) Expected(name string, isNested bool) *manifests.Column {
	i := c.find(name)
	if i < 0 {
		return nil
	}
	expected := c.options.Table.Columns[i : i+1]
	arrived := manifests.Table{Columns: []manifests.Column{{Name: name, Nested: true}}}
	if isNested && manifests.Pair(manifests.Table{Columns: expected}, arrived)[0] < 0 {
		return nil
	}
	return &expected[0]
}
