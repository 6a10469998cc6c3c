package standin

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
)

// A name has up to three parts. The account's own has none.
type name struct{ database, schema, object string }

func (n name) parts() []string {
	return slices.DeleteFunc([]string{n.database, n.schema, n.object}, func(part string) bool { return part == "" })
}

func (n name) String() string { return strings.Join(n.parts(), ".") }

// inSQLite is the one name that SQLite knows it by.
func (n name) inSQLite() string { return backquote(strings.Join(n.parts(), "␟")) }

func (n name) parent() name {
	switch {
	case n.object != "":
		return name{n.database, n.schema, ""}
	case n.schema != "":
		return name{database: n.database}
	}
	return name{}
}

func (n name) within(container name) bool {
	return n != name{} && (n.parent() == container || n.parent().within(container))
}

// The kinds of object, as SQL names them.
const (
	table            = "TABLE"
	icebergTable     = "ICEBERG TABLE"
	dynamicTable     = "DYNAMIC TABLE"
	view             = "VIEW"
	materializedView = "MATERIALIZED VIEW"
	task             = "TASK"
	maskingPolicy    = "MASKING POLICY"
	tag              = "TAG"
	database         = "DATABASE"
	schema           = "SCHEMA"
)

var kinds = []string{table, icebergTable, dynamicTable, view, materializedView, task, maskingPolicy, tag, database, schema}

// An object is anything that has a name and an owner.
type object struct {
	name
	kind, owner string
	grants      []grant
	tags        []*object

	columns []*column
	key     []string
	text    string // of a view or its like; of a policy, its body
	secure  bool
	shared  bool // a database that comes from another account

	policies []*object // that a tag carries
	returns  string    // a policy's type

	lock lock
}

type column struct {
	name, typ, collation string
	defaultValue         string
	expression           string
	notNull, identity    bool
	policy               *object
	tags                 []*object
}

func (o *object) column(name string) *column {
	if i := slices.IndexFunc(o.columns, func(c *column) bool { return c.name == name }); i >= 0 {
		return o.columns[i]
	}
	return nil
}

func (o *object) holdsRows() bool { return o.kind == table || o.kind == icebergTable }

// An account keeps its catalogue here, and its rows in SQLite. It runs one statement at a time.
type account struct {
	mu      sync.Mutex
	changed *sync.Cond // a lock was released, or a session has come to commit

	rows    *sql.DB
	mood    Mood
	objects map[name]*object
	dropped []name
	members map[string][]string // for each role, those that were granted to it
	history []Query

	committing int
}

func newAccount(rows *sql.DB) *account {
	a := &account{rows: rows, objects: map[name]*object{}, members: map[string][]string{}}
	a.changed = sync.NewCond(&a.mu)
	for n, kind := range map[name]string{{}: "ACCOUNT", {database: "DB"}: database, {"DB", "PUBLIC", ""}: schema} {
		a.objects[n] = &object{name: n, kind: kind, owner: Administrator}
	}
	return a
}

// within lists the objects in a container, in the order of their names.
func (a *account) within(container name) []*object {
	all := slices.DeleteFunc(slices.Collect(maps.Values(a.objects)), func(o *object) bool { return !o.within(container) })
	slices.SortFunc(all, func(a, b *object) int {
		return cmp.Or(cmp.Compare(a.database, b.database), cmp.Compare(a.schema, b.schema), cmp.Compare(a.object, b.object))
	})
	return all
}

// await lets other statements run until a condition holds, and reports whether it did so in time.
func (a *account) await(condition func() bool) bool {
	const patience = 30 * time.Second
	deadline := time.Now().Add(patience)
	defer time.AfterFunc(patience, a.changed.Broadcast).Stop()
	for !condition() && time.Now().Before(deadline) {
		a.changed.Wait()
	}
	return condition()
}

// A refusal is an error as Snowflake numbers it.
type refusal struct{ code, state, message string }

func (r *refusal) Error() string { return r.message }

func invalid(format string, args ...any) error {
	return &refusal{"001003", "42000", "SQL compilation error: " + fmt.Sprintf(format, args...)}
}

func notFound(n name) error {
	return &refusal{"002003", "42S02", fmt.Sprintf("SQL compilation error: Object '%s' does not exist or not authorized.", n)}
}

func unsupported(feature string) error {
	return &refusal{"000002", "0A000", "Unsupported feature '" + feature + "'."}
}
