// Package lineage finds who reads each column of a set of tables, and how.
//
// Start with [Resolve]. It follows aliases, CTEs, subqueries, views and tables that SQL builds,
// and expands * from the catalogue that you pass. It never runs the SQL and opens no files.
//
// For changes to the SQL itself, [LoadProject] resolves a set of models, and [Compare] says what differs
// between two sets and what must be rebuilt.
//
// What it cannot parse or resolve is listed in [List.Gaps]. A gap still protects columns:
// whatever its text might name is listed as read, with [Reference.Certain] false.
package lineage

import (
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// A Catalog is what SQL is resolved against.
type Catalog struct {
	Tables []manifests.Table
	// Absent lists columns that a table has lost or is about to gain. SQL may name them, but * skips them.
	Absent     map[manifests.Name][]string
	Dialect    manifests.Dialect // PostgreSQL if empty
	SearchPath []string          // each a schema, or database.schema
}

// A Source is a piece of SQL, of any number of statements.
type Source struct {
	SQL  string
	File string
	Line int // where SQL starts in File, if not on the first line

	// Consumer runs the SQL. If it has no name, the SQL is taken for a file: its views and routines are
	// consumers of their own, and the rest is a report named by a "-- name:" comment or by the file.
	Consumer Consumer

	Builds     manifests.Name    // the table that a bare SELECT defines, as in a dbt model
	Dialect    manifests.Dialect // if not the catalogue's
	SearchPath []string          // if not the catalogue's

	// Unreadable says why SQL is not the whole story, as when a log cut it short.
	// The source is then a gap that may read every column of the tables that it names.
	Unreadable string

	// Generated says that SQL is not File's own text, but stands for what a BI tool would run. All its reads are then
	// at Line, and a name that no column has exactly may match one in another letter case.
	Generated bool
}

// A Kind is a kind of consumer.
type Kind string

// The kinds of consumer.
const (
	Report   Kind = "report"
	View     Kind = "view"
	Routine  Kind = "routine"
	Extract  Kind = "extract"
	Model    Kind = "model"
	Exposure Kind = "exposure"
	Logged   Kind = "query"
	Outbound Kind = "outbound"

	Dashboard Kind = "dashboard"
	Notebook  Kind = "notebook"
	Workbook  Kind = "workbook"
	Semantic  Kind = "semantic" // a semantic layer, whose fields people pick from
)

// A Consumer is something that reads tables.
type Consumer struct {
	Name    string
	Kind    Kind
	Owner   string
	Runs    int       // known only from logs
	LastRun time.Time // likewise
	Link    string    // to its page, if it is on a server
}

// Roles is a set of the ways in which a query uses a column.
type Roles uint8

// The roles. A column with the role Join is a join key.
const (
	Select Roles = 1 << iota
	Filter
	Join
	Group
	Order
)

// Names lists the roles in the set.
func (r Roles) Names() []string {
	names := make([]string, 0, 2)
	for i, name := range [...]string{"select", "filter", "join", "group", "order"} {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// How is a set of the ways in which a query comes to depend on a column.
type How uint8

// The ways.
const (
	ByName     How = 1 << iota // the query names it
	ByStar                     // a * takes it in
	ByShape                    // the result depends on which columns there are, as under DISTINCT * or NATURAL JOIN
	ByPosition                 // the result depends on where it stands, as in a UNION of stars

	// With these, the result depends on the column's type, and not only on its values.
	InDivision
	InSum
	InText // it is spelled out, as by a cast to text or in a whole row
)

// A Reference is one consumer's use of a column or a table.
type Reference struct {
	Consumer *Consumer
	Roles    Roles
	How      How
	Certain  bool     // false if it comes from a gap
	Via      []string // the views and built tables on the way, starting nearest the column
	File     string
	Line     int
	Fields   []Field // nil if it takes the column whole, and follows no path into it
}

// At returns "file:line".
func (r Reference) At() string { return problem.Line(r.File, r.Line) }

// A Gap is a statement that could not be parsed or resolved.
type Gap struct {
	Consumer string `json:"consumer"`
	At       string `json:"at"`
	Reason   string `json:"reason"`
}

// A List is the referenced-column list.
type List struct {
	Tables    []TableUse  // in the catalogue's order
	Consumers []*Consumer // whether or not they read any of those tables
	Gaps      []Gap
}

// A TableUse says who reads a table.
type TableUse struct {
	Name    manifests.Name
	Readers []Reference // also those that name no column, as with count(*); ByStar marks a * on the table itself
	Columns []ColumnUse // the table's, then its absent ones, and then those that its dotted names would be fields of

	places map[string][]int // of the columns, by their names in lower case; nil unless it is [TableUse.Indexed]
}

// A ColumnUse says who reads a column.
type ColumnUse struct {
	Name    string
	Readers []Reference
}

// Table returns the use of the table of that exact name. It is empty if the catalogue had no such table.
func (l *List) Table(name manifests.Name) TableUse {
	if i := slices.IndexFunc(l.Tables, func(t TableUse) bool { return t.Name == name }); i >= 0 {
		return l.Tables[i]
	}
	return TableUse{Name: name}
}

// Column returns the readers of a column, or of a field such as "addr.zip" or "items[].qty".
// Case counts only if the table has a column spelled exactly so.
func (t TableUse) Column(name string) []Reference {
	var readers []Reference
	found := false
	for _, c := range t.candidates(name) {
		if c.Name == name {
			return c.Readers
		}
		if strings.EqualFold(c.Name, name) {
			readers, found = c.Readers, true
		}
	}
	if !found && manifests.TopOf(name) != name {
		return readersOfField(t.Columns, name)
	}
	return readers
}

// Indexed returns the same, in a form that is quicker to ask about each of many columns.
func (t TableUse) Indexed() TableUse {
	t.places = make(map[string][]int, len(t.Columns))
	for i, c := range t.Columns {
		key := strings.ToLower(c.Name)
		t.places[key] = append(t.places[key], i)
	}
	return t
}

func (t TableUse) candidates(name string) (columns []ColumnUse) {
	if t.places == nil {
		return t.Columns
	}
	for _, i := range t.places[strings.ToLower(name)] {
		columns = append(columns, t.Columns[i])
	}
	return columns
}
