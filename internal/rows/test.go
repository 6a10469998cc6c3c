package rows

import (
	"context"

	"github.com/feedgate/feedgate/manifests"
)

// A Test finds the rows whose value in one column is wrong: with SQL in a warehouse, and among the values of a file.
type Test struct {
	Kind   manifests.Kind // of the observation that failing rows make, which is what a rule matches
	Column string
	Detail string // for the finding's message

	// SQL says which of a table's rows fail. It is never asked about a NULL.
	SQL func(Cell) Condition
	// File returns those of a file's distinct values that fail.
	File func(ctx context.Context, values []string) (failing []string, err error)
}

// A Cell is the tested column, as a query on the delivery has it.
type Cell struct {
	Syntax
	SQL   string
	Type  manifests.Type
	Alias string // that no other test has, for a table that the condition joins
}

// Syntax is how an engine writes things.
type Syntax interface {
	Quote(name string) string
	QuoteName(manifests.Name) string
	AsText(expression string, of manifests.Type) string
}

// A Condition is met by the rows that fail a test.
type Condition struct {
	Fails string
	Join  string // a LEFT JOIN that Fails needs, which must repeat no row
}

// A StrayKind is what a value is, on an engine that keeps it although its column's type cannot take it. Ledgers store it.
type StrayKind string

// The kinds are told apart so that one which a column has always had does not hide the others.
const (
	StrayBlank    StrayKind = "blank"    // as an import leaves for an empty cell
	StrayNumber   StrayKind = "number"   // in a column of dates
	StrayFraction StrayKind = "fraction" // in a column of integers
	StrayText     StrayKind = "text"
)

// Strays are those of one column.
type Strays map[StrayKind]Tally
