package warehouse

import (
	"fmt"

	"github.com/feedgate/feedgate/manifests"
)

// A loader is what append needs of an engine.
type loader interface {
	// checksum returns an aggregate over the columns that depends on neither the rows' order nor the session's settings.
	checksum(s session, table manifests.Name, columns []manifests.Column) (string, error)

	// terms reads what a target asks of new rows. One that does not exist yet has only its name.
	terms(s session, target manifests.Table, log manifests.Name) (terms, error)
	// retyping says how a column of the target would be given another type.
	retyping(s session, table manifests.Name, column manifests.Column, to manifests.Type) (retyping, error)
	// conversions lists the ways to put a value into a column of another type, the best first.
	conversions(value string, from, to manifests.Type) []conversion
	// stored is the value as a column of the type would hold and compare it.
	stored(value string, in manifests.Type) string

	// limitWaits bounds, by the connection's lock timeout, each wait that would queue readers behind the append.
	limitWaits(s session) error
	// takeTurn waits until no other append is at work on the table.
	// Where DDL is transactional it is called within the transaction, and ends with it.
	takeTurn(s session, table manifests.Name) error
	// endTurn ends a turn that no transaction has ended.
	endTurn(s session) error
	// upgradeLog returns the statements that bring format 1's table of loads up to date.
	upgradeLog(s session, log appendLog) ([]string, error)
}

// terms are what a target asks of the rows that go into it.
type terms struct {
	closed []Obstacle // why it takes no rows at all
	frozen string     // why its columns cannot be changed

	constraints []constraint
	defaults    []fill   // what a column takes when it is given nothing, where that can be known beforehand
	numbered    []string // the columns that take the next number in place of a NULL

	triggers  string // the text of those that see a row before the constraints do
	diverts   bool   // it may drop rows, or put them elsewhere
	opaque    string // why its constraints cannot be known
	hidesRows bool   // so it may look empty when it is not

	newType func(manifests.Type) manifests.Type // if set, what a new column must be declared as
}

// A retyping is the SQL that changes a column's type.
type retyping struct {
	statements []string
	inPlace    bool     // the gate may run it, if nothing is in the way
	inTheWay   []string // such as "view reports.sales"
}

// A conversion is one way to store a value in another type.
type conversion struct {
	value string
	lost  string // the condition under which a value that is not NULL would not survive; empty if all do
}

// always is the condition of a conversion that only NULLs survive.
const always = "1 = 1"

// A fault is the sort of an error, as far as the next step differs.
type fault int

const (
	unreachable fault = iota // or whatever else the server did not say itself
	refused                  // the statement, for none of the reasons below
	badValue
	denied
	locked
	full
)

// replacing is the retyping for an engine that cannot alter the type: a new column, with the old one kept beside it.
func (s session) replacing(table manifests.Name, column string, to manifests.Type) retyping {
	name, q, old := s.Dialect.QuoteName(table), s.Dialect.Quote(column), s.Dialect.Quote(column+"_OLD")
	return retyping{statements: []string{
		fmt.Sprintf("ALTER TABLE %s RENAME COLUMN %s TO %s", name, q, old),
		fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", name, q, s.declare(to)),
		fmt.Sprintf("UPDATE %s SET %s = %s", name, q, cast(old, to.String())),
	}}
}
