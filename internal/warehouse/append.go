package warehouse

import (
	"context"
	"database/sql/driver"
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// appendsTable stands beside each target, and records which loads it has had.
const appendsTable = "feedgate_appends"

// An Append moves a stage's rows into its target.
type Append struct {
	Source manifests.Table // as it was checked
	Target manifests.Name
	LoadID string
	Rows   int64 // as many as were checked, or -1 if they were not counted
	Feed   config.Feed
	DryRun bool

	WithoutRows bool // only evolve the target
}

// Appended is what an append did or, in a dry run, would do.
type Appended struct {
	Rows       int64    `json:"rows"`
	Already    bool     `json:"already_appended"`
	Created    bool     `json:"created"`
	LoadID     string   `json:"load_id"`
	Statements []string `json:"sql"`
}

// Append evolves the target, then inserts the rows and records the load id in one transaction.
// It never drops or narrows anything.
func (d *DB) Append(ctx context.Context, a Append) (Appended, error) {
	return within(ctx, d, d.queryTimeout, func(s session) (Appended, error) {
		x := appender{session: s, syntax: d.engine.syntax(), job: a, result: Appended{LoadID: a.LoadID}}
		x.log = a.Target
		x.log.Table = appendsTable
		err := x.run()
		if err != nil { // closing the connection rolls back and unlocks, whatever state it is in
			_, _ = s.exec("ROLLBACK")
			_ = s.conn.Raw(func(any) error { return driver.ErrBadConn })
		}
		return x.result, err
	})
}

type appender struct {
	session
	syntax
	job    Append
	log    manifests.Name
	result Appended
}

func (x *appender) do(statements ...string) error {
	for _, statement := range statements {
		x.result.Statements = append(x.result.Statements, statement)
		if x.job.DryRun {
			continue
		}
		var err error
		if x.result.Rows, err = x.exec(statement); err != nil {
			return err
		}
	}
	return nil
}

func (x *appender) run() error {
	if !x.ddlCommits {
		if err := x.do(x.begin); err != nil {
			return err
		}
	}
	if !x.job.DryRun {
		unlock, err := x.lock(x.session, x.literal(x.job.Target.String()))
		if err != nil {
			return err
		}
		defer unlock()
	}
	// The catalogue is read again under the lock, since another worker may have changed the target.
	catalog, err := x.engine.catalog(x.session, []manifests.Name{x.job.Source.Name, x.job.Target})
	if err != nil {
		return err
	}
	_, logExists := catalog.find(x.log)
	if logExists {
		if err := x.lookUp(); err != nil || x.result.Already {
			return x.abandon(err)
		}
	} else if err := x.do(x.createLog()); err != nil {
		return err
	}
	if source, _ := catalog.find(x.job.Source.Name); len(manifests.Diff(x.job.Source, source)) > 0 {
		return x.changed()
	}
	insert, err := x.evolve(catalog)
	switch {
	case err != nil || x.job.WithoutRows && x.ddlCommits:
		return err
	case x.job.WithoutRows:
		return x.do("COMMIT")
	}
	return x.record(insert)
}

func (x *appender) record(insert string) error {
	log, target := x.Dialect.QuoteName(x.log), x.literal(x.job.Target.Table)
	columns := " (" + list(mapped([]string{"target", "load_id", "loaded_at"}, x.Dialect.Quote)) + ")"
	var opening []string
	switch q := x.Dialect.Quote; {
	case x.Dialect == manifests.Snowflake:
		// Snowflake enforces no keys and has no named locks, but an UPDATE locks its table until the commit.
		ours := fmt.Sprintf(" WHERE %s = %s AND %s = ''", q("target"), target, q("load_id"))
		opening = []string{
			fmt.Sprintf("INSERT INTO %s%s SELECT %s, '', CURRENT_TIMESTAMP WHERE NOT EXISTS (SELECT 1 FROM %[1]s%[4]s)", log, columns, target, ours),
			x.begin, fmt.Sprintf("UPDATE %s SET %s = CURRENT_TIMESTAMP%s", log, q("loaded_at"), ours),
		}
	case x.ddlCommits:
		opening = []string{x.begin}
	}
	if err := x.do(opening...); err != nil {
		return err
	}
	if x.Dialect == manifests.Snowflake && !x.job.DryRun {
		if err := x.lookUp(); err != nil || x.result.Already {
			return x.abandon(err)
		}
	}
	err := x.do(fmt.Sprintf("INSERT INTO %s%s VALUES (%s, %s, CURRENT_TIMESTAMP)", log, columns, target, x.literal(x.job.LoadID)), insert)
	if err != nil {
		return err
	}
	moved := x.result.Rows
	if !x.job.DryRun && x.job.Rows >= 0 && moved > x.job.Rows { // a trigger may drop rows, but none adds any
		return x.changed()
	}
	err = x.do("COMMIT")
	x.result.Rows = moved
	return err
}

func (x *appender) createLog() string {
	q, text := x.Dialect.Quote, "varchar(255)"
	if x.Dialect == manifests.MySQL {
		text = "varbinary(1020)" // so that ids differing only in case are different ids
	}
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s %s NOT NULL, %s %[3]s NOT NULL, %[5]s %[6]s, PRIMARY KEY (%[2]s, %[4]s))",
		x.Dialect.QuoteName(x.log), q("target"), text, q("load_id"), q("loaded_at"), x.timestamp)
}

func (x *appender) lookUp() error {
	q := x.Dialect.Quote
	r, err := x.one(fmt.Sprintf("SELECT 1 FROM %s WHERE %s = %s AND %s = %s",
		x.Dialect.QuoteName(x.log), q("target"), x.literal(x.job.Target.Table), q("load_id"), x.literal(x.job.LoadID)))
	x.result.Already = r != nil
	return err
}

// abandon ends an append that has nothing to do.
func (x *appender) abandon(err error) error {
	if err == nil && slices.Contains(x.result.Statements, x.begin) {
		err = x.do("ROLLBACK")
	}
	x.result.Rows, x.result.Statements = 0, []string{}
	return err
}

func (x *appender) changed() error {
	return problem.At(x.place(), "%s changed after it was checked, so nothing was appended", x.job.Source.Name).Try("run again once the loader has finished")
}
