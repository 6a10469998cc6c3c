package warehouse

import (
	"database/sql"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/manifests"
)

// An Engine is the least that a database must offer: enough to read its tables and check their rows.
//
// It may also be a [Loader], or any of the other kinds in this file. Each says what happens on an engine that is not.
type Engine interface {
	// Catalog reads every table. Wanted tells it where else to look, and at what to look closely; a name with no table is a whole schema.
	Catalog(s Session, wanted []manifests.Name) (Catalog, error)
	// Checksum returns an aggregate over the columns that depends on neither the rows' order nor the session's settings.
	// In the statement that it goes into, the table is called s.
	Checksum(s Session, table manifests.Name, columns []manifests.Column) (string, error)
	// Syntax says how the engine spells what standard SQL does not settle.
	Syntax() Syntax
	// Classify sorts an error of the driver's. Any other error, and nil, is [Unreachable].
	Classify(err error) ErrorKind
}

// An Opener prepares an engine's connections, and makes none. Its errors must not quote the URL.
type Opener func(Address) (Driver, error)

// An Address is where a policy says that a database is.
type Address struct {
	URL      string // with its variables expanded
	Settings config.Connection
	Dir      string // what the names of files are relative to
}

// A Driver is an engine with its pool of connections.
type Driver struct {
	Engine  Engine
	Pool    *sql.DB
	Secrets []string // what to cut from the driver's errors

	// Admission returns the grants without which the role cannot read even the catalogue, given how the server refused it.
	Admission func(refusal string) []string
}

// A DefinitionReader is an engine that gives the text of views and routines. An engine that has routines must be one.
// On any other, each view is a gap.
type DefinitionReader interface {
	// Definitions returns each as a CREATE statement, or with no SQL if this role may not see it.
	// With them come any tables that they may read and that the catalogue lacks.
	Definitions(s Session, c Catalog) (manifests.Schema, error)
}

// A HistoryReader is an engine that remembers what ran. On any other, [DB.OpenHistory] fails.
type HistoryReader interface {
	History(s Session) (History, error)
}

// A StageVetter is a [Loader] on which a role may read a table without seeing all that is in it. On any other, it sees all.
type StageVetter interface {
	// StageObstacles names each by the stage's column, if it concerns one.
	StageObstacles(s Session, stage manifests.Table) ([]Obstacle, error)
}

// An Auditor is an engine that has grants. On any other, a role lacks nothing.
type Auditor interface {
	Lacks(s Session, c Catalog, n Need) ([]Lack, error)
}

// A FateFinder is an engine whose catalogue leaves out what the role has no grant on. On any other, what is missing was dropped.
type FateFinder interface {
	Fates(s Session, losses []Loss) ([]Fate, error)
}

// A PartLister is an engine whose tables can lose rows with a partition. On any other, no table has parts.
type PartLister interface {
	Parts(s Session, schemas []manifests.Name) (map[manifests.Name][]Part, error)
}

// A Masker is an engine that can hide columns from roles. On any other, a mask's plan has an obstacle.
type Masker interface {
	// PlanMask changes nothing. An engine that masks by column privileges can return [PlanGrants].
	PlanMask(s Session, m Mask) (MaskPlan, error)
}

// A RouteFinder is a [Masker] whose masks stay behind when a column is read through a view or another table.
// Any other engine has no such routes.
type RouteFinder interface {
	Routes(s Session, m Mask, role string) ([]Route, error)
}

// A TableLocator is a [Masker] whose grants follow a table that is renamed. On any other, grants go by name.
type TableLocator interface {
	// Locate returns the present names of the tables that have these IDs, and leaves out those that were dropped.
	Locate(s Session, ids []string) (map[string]manifests.Name, error)
}

// A Canceller is an engine whose driver leaves a statement running on the server when its context ends.
// Any other engine's driver must stop the statement itself.
type Canceller interface {
	// CancelStatement returns the statement by which another connection ends this one's work.
	CancelStatement(s Session) (string, error)
}

// A Format1Upgrader is an engine that feedgate ran on when its records had format 1. No other has such records.
type Format1Upgrader interface {
	// Format1Sum is the aggregate in format 1's digest.
	Format1Sum(columns []string) string
	// Format1Type spells a type as format 1 read it.
	Format1Type(t manifests.Type) string
	// UpgradeLog returns the statements that bring format 1's table of loads up to date.
	UpgradeLog(s Session, log AppendLog) ([]string, error)
}
