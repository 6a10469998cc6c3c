package warehouse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/manifests"
)

// A widener is an engine that enforces sizes, and so must be told of a wider one.
type widener interface {
	// widen returns the statement, or "" if the engine cannot do it safely.
	widen(s session, table manifests.Name, column string, from manifests.Type, to string) (string, error)
}

// A fill is one column of the target, and what goes into it.
type fill struct {
	manifests.Column
	value string
}

func (x *appender) declare(t manifests.Type) string {
	collation := t.Collation
	if t.Collation = ""; collation == "" {
		return t.String()
	}
	return t.String() + " COLLATE " + x.collate(collation)
}

// fills lists the stage's columns and then the audit columns.
func (x *appender) fills() []fill {
	audit, source := x.job.Feed.Audit, x.job.Source
	var audits []fill
	for _, a := range [...]struct{ name, typ, value string }{
		{audit.LoadedAt, x.timestamp, "CURRENT_TIMESTAMP"},
		{audit.SourceSchema, "varchar(255)", x.literal(source.Name.Schema)},
		{audit.SourceTable, "varchar(255)", x.literal(source.Name.Table)},
	} {
		if folded, err := manifests.ParseName(a.name, x.Dialect); err == nil && folded.Schema == "" {
			a.name = folded.Table
		}
		if a.name != "" {
			audits = append(audits, fill{manifests.Column{Name: a.name, Type: manifests.ParseType(a.typ, x.Dialect)}, a.value})
		}
	}
	var all []fill
	for _, c := range source.Columns {
		if !slices.ContainsFunc(audits, func(a fill) bool { return strings.EqualFold(a.Name, c.Name) }) {
			all = append(all, fill{c, x.Dialect.Quote(c.Name)})
		}
	}
	return append(all, audits...)
}

// evolve makes the target able to take the stage's rows, and returns the INSERT.
func (x *appender) evolve(catalog Catalog) (string, error) {
	fills, name := x.fills(), x.Dialect.QuoteName(x.job.Target)
	target, exists := catalog.find(x.job.Target)
	if exists {
		var err error
		if fills, err = x.alter(target, fills); err != nil {
			return "", err
		}
	} else {
		// No column is NOT NULL, so that the target can outlive any of them.
		var columns []string
		for _, f := range fills {
			columns = append(columns, x.Dialect.Quote(f.Name)+" "+x.declare(f.Type))
		}
		x.result.Created = true
		if err := x.do("CREATE TABLE IF NOT EXISTS " + name + " (" + list(columns) + ")"); err != nil {
			return "", err
		}
	}
	var names, values []string
	for _, f := range fills {
		names, values = append(names, x.Dialect.Quote(f.Name)), append(values, f.value)
	}
	overriding := ""
	if x.Dialect == manifests.Postgres && slices.ContainsFunc(target.Columns, func(c manifests.Column) bool { return c.HasDefault }) {
		overriding = " OVERRIDING SYSTEM VALUE" // the stage's value wins over an identity column's
	}
	return fmt.Sprintf("INSERT INTO %s (%s)%s SELECT %s FROM %s", name, list(names), overriding, list(values), x.Dialect.QuoteName(x.job.Source.Name)), nil
}

// alter plans every change before it makes any, so that a refusal leaves the target as it was.
func (x *appender) alter(target manifests.Table, fills []fill) ([]fill, error) {
	arriving := manifests.Table{Dialect: x.Dialect}
	for _, f := range fills {
		arriving.Columns = append(arriving.Columns, f.Column)
	}
	partner := manifests.Pair(arriving, target)
	var kept []fill
	var statements, refused, byHand []string
	for i, f := range fills {
		if partner[i] < 0 {
			if !x.job.Feed.Ignores(f.Name) || f.value != x.Dialect.Quote(f.Name) {
				kept, statements = append(kept, f), append(statements, x.addColumn(target.Name, f.Column))
			}
			continue
		}
		have := target.Columns[partner[i]]
		if have.Generated != "" {
			continue
		}
		statement, ok, err := x.adapt(target.Name, have, &f)
		switch {
		case err != nil:
			return nil, err
		case !ok:
			refused = append(refused, fmt.Sprintf("%s from %s to %s", have.Name, have.Type, f.Type))
			byHand = append(byHand, x.replaceColumn(target.Name, have.Name, f.Type)...)
		case statement != "":
			statements = append(statements, statement)
		}
		kept = append(kept, fill{have, f.value})
	}
	if refused != nil {
		return nil, x.needsPerson("cannot safely change "+list(refused), byHand...)
	}
	for j, c := range target.Columns {
		if !slices.Contains(partner, j) && c.HasDefault && c.Generated == "" && !c.NotNull && !x.job.Feed.Owns(c.Name) {
			kept = append(kept, fill{c, "NULL"}) // a default would pass for data
		}
	}
	for _, statement := range statements {
		if err := x.do(statement); err != nil {
			return nil, x.refused(err, statement)
		}
	}
	return kept, nil
}

func (x *appender) addColumn(table manifests.Name, c manifests.Column) string {
	add := " ADD COLUMN "
	if x.Dialect == manifests.Snowflake { // where workers cannot lock each other out of DDL
		add += "IF NOT EXISTS "
	}
	return "ALTER TABLE " + x.Dialect.QuoteName(table) + add + x.Dialect.Quote(c.Name) + " " + x.declare(c.Type)
}

// adapt returns what must be done for a column to take f, if anything, and whether that is safe.
func (x *appender) adapt(table manifests.Name, have manifests.Column, f *fill) (statement string, ok bool, err error) {
	w, enforces := x.engine.(widener)
	plain, arriving := have.Type, f.Type
	plain.Collation, arriving.Collation = "", "" // a collation loses no value
	switch change := manifests.Compare(plain, arriving); {
	case !enforces, change == "", change == manifests.Narrowed, f.value != x.Dialect.Quote(f.Name):
		return "", true, nil
	case change == manifests.Widened:
		arriving.Collation = have.Type.Collation
		statement, err = w.widen(x.session, table, have.Name, have.Type, x.declare(arriving))
		return statement, statement != "", err
	case plain.Family == manifests.Text && !plain.Array && (plain.Size == 0 || plain.Size > 255) && arriving.Family != manifests.Binary:
		f.value = fmt.Sprintf(x.text, f.value)
		return "", true, nil
	}
	return "", false, nil
}

// replaceColumn is the SQL by which a person can change a column's type, keeping the old values.
func (x *appender) replaceColumn(table manifests.Name, column string, to manifests.Type) []string {
	name, q, typ := x.Dialect.QuoteName(table), x.Dialect.Quote(column), x.declare(to)
	switch x.Dialect {
	case manifests.Postgres:
		return []string{fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %[2]s::%[3]s", name, q, typ)}
	case manifests.MySQL:
		return []string{fmt.Sprintf("ALTER TABLE %s MODIFY COLUMN %s %s", name, q, typ)}
	}
	old := x.Dialect.Quote(column + "_OLD")
	return []string{
		fmt.Sprintf("ALTER TABLE %s RENAME COLUMN %s TO %s", name, q, old),
		fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", name, q, typ),
		fmt.Sprintf("UPDATE %s SET %s = CAST(%s AS %s)", name, q, old, typ),
	}
}

func (x *appender) needsPerson(cause string, statements ...string) error {
	return problem.At(x.place(), "%s %s; no row was appended", x.Dialect, cause).
		Try("review and run this, then append again:\n  %s;", strings.Join(statements, ";\n  "))
}

// refused explains a change to the target that the engine would not make.
func (x *appender) refused(err error, statement string) error {
	cause := "refused to change the target: " + secret.Scrub(err, x.secrets()...)
	if view := blockingView(err); view != "" {
		return problem.At(x.place(), "%s %s; no row was appended", x.Dialect, cause).
			Try("in one transaction, drop %s and any other view of the column, run this, and create them again:\n  %s;", view, statement)
	}
	return x.needsPerson(cause, statement)
}
