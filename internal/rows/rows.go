// Package rows is what the gate asks about a delivery's rows, and what it is told.
// A warehouse answers with SQL, and a file by being read.
package rows

import (
	"cmp"
	"crypto/md5"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// MaxValues is the most distinct values that a column can have and still be categorical.
const MaxValues = 50

// MaxSamples is the most values that a finding shows.
const MaxSamples = 3

// A Request names columns as the delivery spells them.
type Request struct {
	Columns []string          // those to count NULLs in, which also identify the delivery
	Key     []string          // must be unique
	Known   map[string][]Hash // the categorical columns, with the values already known
	Tests   []Test
	Fields  []Field
	Samples bool

	Where  string // a SQL condition that rows must meet to count
	Cursor string // a column; with After, only later rows count
	After  string
	Whole  bool // the table is a stage, so its identity covers every row, counted or not
}

// A Parent is a column that holds every valid key.
type Parent struct {
	Table  manifests.Table
	Column string
}

// A Profile answers a Request.
type Profile struct {
	Rows       int64    // those that count
	Empty      bool     // there are none at all, counted or not
	Digest     string   // equal for equal deliveries
	Identity   Identity // of a table
	Duplicates Tally    // rows whose key an earlier row has
	Columns    map[string]*Column
	Fields     []FieldCount // one for each of the request's
	Cursor     string       // the greatest value of the cursor column
}

// A Column is what one column's values were like.
type Column struct {
	Nulls       Tally
	Unknown     map[Hash]Tally // the values that were not known; cut off past MaxValues
	MoreUnknown int64          // the rows of those that were cut off
	Failures    []Failure
}

// A Failure is the rows that failed one [Test].
type Failure struct {
	Kind   manifests.Kind
	Detail string
	Tally
}

// Fail records the rows that failed a test, if there are any.
func (c *Column) Fail(test Test, failed Tally) {
	if failed.Count > 0 {
		c.Failures = append(c.Failures, Failure{test.Kind, test.Detail, failed})
	}
}

// A Tally counts rows, and shows the first few.
type Tally struct {
	Count   int64
	At      string // the first one's place, in a file
	Samples []string
}

// Add counts the rows of a later tally too.
func (t *Tally) Add(later Tally) {
	if t.Count == 0 {
		t.At = later.At
	}
	t.Count += later.Count
	t.Samples = append(t.Samples, later.Samples[:min(len(later.Samples), MaxSamples-len(t.Samples))]...)
}

// Sum adds up tallies in the order of their places.
func Sum(tallies []Tally) (sum Tally) {
	slices.SortStableFunc(tallies, func(a, b Tally) int { return cmp.Or(len(a.At)-len(b.At), strings.Compare(a.At, b.At)) })
	for _, t := range tallies {
		sum.Add(t)
	}
	return sum
}

// A Hash stands for a value, so that the value itself need not leave the warehouse or enter the ledger.
type Hash string

// HashOf uses MD5 because every engine has it. Nothing here depends on its being hard to forge.
func HashOf(value string) Hash {
	sum := md5.Sum([]byte(value))
	return Hash(hex.EncodeToString(sum[:]))
}
