package warehouse

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/manifests"
)

// sqliteFacts gives each fact as its kind, a name and some SQL. Foreign keys are left out, as the gate's connection does not enforce them.
const sqliteFacts = `
SELECT type, name, sql FROM sqlite_schema WHERE tbl_name = %[1]s COLLATE NOCASE AND sql IS NOT NULL
UNION ALL
SELECT 'key', iif(i.origin = 'pk', 'its primary key', 'UNIQUE'), group_concat(format('"%%w" COLLATE "%%w"', c.name, c.coll), char(31))
FROM pragma_index_list(%[1]s) i, pragma_index_xinfo(i.name) c WHERE i.origin <> 'c' AND c.key GROUP BY i.name
UNION ALL
SELECT 'rowid', name, '' FROM pragma_table_info(%[1]s) WHERE pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(%[1]s) WHERE origin = 'pk')
UNION ALL
SELECT 'default', name, dflt_value FROM pragma_table_info(%[1]s) WHERE dflt_value IS NOT NULL AND dflt_value NOT LIKE '"%%'
UNION ALL
SELECT 'strict', name, '' FROM pragma_table_list(%[1]s) WHERE strict`

var settlesConflicts = regexp.MustCompile(`(?i)\bON\s+CONFLICT\s+(IGNORE|REPLACE)`)

func (e sqlite) terms(s session, target manifests.Table, _ manifests.Name) (t terms, err error) {
	if target.Columns == nil {
		return t, nil
	}
	err = s.each(fmt.Sprintf(sqliteFacts, s.literal(target.Name.Table)), func(r row) {
		switch kind, name, sql := r[0], r[1], r[2]; kind {
		case "view":
			t.frozen, t.opaque = "it is a view", "it is a view"
		case "table":
			e.readTable(sql, &t)
		case "index":
			for _, c := range sqlparse.Constraints(sql, sqlparse.SQLite) {
				t.constraints = append(t.constraints, constraint{kind: unique, name: name, keys: c.Keys, scope: c.Where})
			}
		case "trigger":
			if t.diverts = true; strings.Contains(strings.ToUpper(sql), "BEFORE") {
				t.triggers += sql + "\n"
			}
		case "key":
			t.constraints = append(t.constraints, constraint{kind: unique, name: name, keys: strings.Split(sql, "\x1f")})
		case "rowid":
			key := constraint{kind: unique, name: "its primary key", keys: []string{s.Dialect.Quote(name)}}
			t.numbered, t.constraints = []string{name}, append(t.constraints, key, storageClass(name, "INTEGER"))
		case "default":
			t.defaults = append(t.defaults, fill{Column: manifests.Column{Name: name}, conversion: conversion{value: "(" + sql + ")"}})
		case "strict":
			e.beStrict(target, &t)
		}
	})
	if target.View && !t.diverts {
		cause := "the target is a view that takes no rows"
		t.closed = []Obstacle{{Subject: cause, Cause: cause, Fix: "Make the table behind it the feed's target."}}
	}
	return t, err
}

func (sqlite) readTable(ddl string, t *terms) {
	if settlesConflicts.MatchString(ddl) {
		t.diverts, t.opaque = true, "it settles conflicts by itself"
	}
	// A check compares by its column's collation, which the catalogue does not give.
	if sqlparse.MentionsIn(ddl, sqlparse.SQLite).Has("collate") {
		return
	}
	for _, c := range sqlparse.Constraints(ddl, sqlparse.SQLite) {
		if c.Check != "" {
			t.constraints = append(t.constraints, constraint{name: cmp.Or(c.Name, "CHECK ("+c.Check+")"), condition: c.Check})
		}
	}
}

func (sqlite) beStrict(target manifests.Table, t *terms) {
	t.newType = func(arriving manifests.Type) manifests.Type {
		return manifests.ParseType(strings.Replace(affinity(arriving), "NUMERIC", "ANY", 1), manifests.SQLite)
	}
	for _, c := range target.Columns {
		if class := strings.Replace(affinity(c.Type), "ANY", c.Type.String(), 1); class != "any" && !slices.Contains(t.numbered, c.Name) {
			t.constraints = append(t.constraints, storageClass(c.Name, class))
		}
	}
}

func storageClass(column, class string) constraint {
	condition := fmt.Sprintf("typeof(%s) IN ('null', '%s')", manifests.SQLite.Quote(column), strings.ToLower(class))
	return constraint{name: "the type of " + column, condition: condition}
}
