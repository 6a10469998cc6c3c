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
	Formats   map[string]string         // of the last accepted file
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
	plans   []*Plan
	key     []int // the key's columns; -1 for one not yet seen

	total      Batch
	seenKeys   *KeySet
	duplicates tally
	notes      []string
}

// NewCounter returns a counter with no columns. The files of one delivery share seenKeys.
func NewCounter(origin Origin, o Options, seenKeys *KeySet) *Counter {
	return &Counter{options: o, origin: origin, seenKeys: seenKeys, key: slices.Repeat([]int{-1}, len(o.Request.Key))}
}

// Columns returns the plan of each column, in the order of a row's cells.
func (c *Counter) Columns() []*Plan { return c.plans }

// Rows returns how many rows have been merged.
func (c *Counter) Rows() int64 { return c.total.rows }

// AllNull reports whether a column has had nothing but NULL in the rows that have been merged.
func (c *Counter) AllNull(column int) bool {
	return c.total.columns[column].nulls.count >= c.total.rows
}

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
			return c.origin.Errorf(line, "columns %d and %d are both named %q", first+1, i+1, names[first]).
				Try("rename or remove one of them")
		}
		seen[key] = i
	}
	for i, name := range names {
		nameless := name == ""
		if nameless {
			name = NameByPosition(i)
		}
		p := c.AddColumn(name, false)
		p.Present = true
		p.nameless = nameless
	}
	return nil
}

// NameByPosition names the column at an index, where the file does not.
func NameByPosition(index int) string { return "column_" + strconv.Itoa(index+1) }

// expectsBoth reports whether two names that look alike are different columns of the expected table.
func (c *Counter) expectsBoth(a, b string) bool {
	table := c.options.Table
	if a == b || table == nil {
		return false
	}
	i, j := table.Find(a), table.Find(b)
	return i >= 0 && j >= 0 && i != j
}

// AddColumn adds a column under the name that the file gives it. It is left out of the result until it is set Present.
func (c *Counter) AddColumn(name string, isNested bool) *Plan {
	inTable := c.renamed(name)
	p := newPlan(inTable, isNested, c.options)
	p.renamed = inTable != name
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
