package warehouse

import (
	"context"
	"fmt"
	"time"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

// A Loader is an engine that the gate can append on. On any other, [DB.PlanAppend] fails.
type Loader interface {
	LoadSyntax() LoadSyntax

	// TargetRules reads what a target asks of new rows. One that does not exist yet has only its name.
	TargetRules(s Session, target manifests.Table) (TargetRules, error)
	// ChangeType says how a column of the target would be given another type.
	ChangeType(s Session, table manifests.Name, column manifests.Column, to manifests.Type) (TypeChange, error)
	// Conversions lists the ways to put a value into a column of another type, the best first.
	Conversions(value string, from, to manifests.Type) []Conversion
	// AsStored is the value as a column of the type would hold and compare it.
	AsStored(value string, in manifests.Type) string

	// LimitWaits bounds, by the lock timeout, each wait that would queue readers behind the append.
	LimitWaits(s Session, t Timeouts) error
	// Lock waits until no other append is at work on the table.
	// Where DDL is transactional it is called within the transaction, and the lock ends with that.
	Lock(s Session, table manifests.Name, t Timeouts) error
	// Unlock releases the locks that no transaction has.
	Unlock(s Session) error
}

// Timeouts are a connection's bounds on an append.
type Timeouts struct {
	Lock  time.Duration // on each wait that would queue readers
	Query time.Duration // on the whole append
}

// A Conversion is one way to store a value in another type.
type Conversion struct {
	Value  string
	LostIf string // the condition under which a value that is not NULL would not survive; empty if all do
	// StrayIf is that under which it would survive, but not as a value of the type, since the engine lets a column hold anything.
	StrayIf string
}

// A TypeChange is the SQL that changes a column's type.
type TypeChange struct {
	Statements []string
	InPlace    bool     // the gate may run it, if nothing is in the way
	InTheWay   []string // such as "view reports.sales"
}

// Declare writes a type, with its collation, as DDL does.
func (l LoadSyntax) Declare(t manifests.Type) string {
	if t.Collation == "" {
		return t.String()
	}
	return typefit.Uncollated(t).String() + " COLLATE " + l.Collation(t.Collation)
}

// ReplaceColumn is the change for a type that cannot be altered: a new column, with the old one kept beside it.
func (l LoadSyntax) ReplaceColumn(d manifests.Dialect, kind string, table manifests.Name, column string, to manifests.Type) TypeChange {
	name := d.QuoteName(table)
	current, old := d.Quote(column), d.Quote(column+"_OLD")
	return TypeChange{Statements: []string{
		fmt.Sprintf("ALTER %s %s RENAME COLUMN %s TO %s", kind, name, current, old),
		fmt.Sprintf("ALTER %s %s ADD COLUMN %s %s", kind, name, current, l.Declare(to)),
		fmt.Sprintf("UPDATE %s SET %s = %s", name, current, sqltext.Cast(old, to.String())),
	}}
}

// A loadSession is a session on an engine that is a [Loader].
type loadSession struct {
	Session
	loader Loader
	syntax LoadSyntax
}

func (s Session) forLoading() (loadSession, error) {
	loader, ok := s.db.engine.(Loader)
	if !ok {
		return loadSession{}, s.Problem("the gate cannot append on this engine").Try("run your own loader once feedgate check has passed")
	}
	return loadSession{s, loader, loader.LoadSyntax()}, nil
}

// ChangeType returns the statements that would give a column of a table another type. It runs none.
func (d *DB) ChangeType(ctx context.Context, table manifests.Name, column manifests.Column, to manifests.Type) (TypeChange, error) {
	return within(ctx, d, d.timeout, func(session Session) (TypeChange, error) {
		s, err := session.forLoading()
		if err != nil {
			return TypeChange{}, err
		}
		return s.loader.ChangeType(session, table, column, to)
	})
}
