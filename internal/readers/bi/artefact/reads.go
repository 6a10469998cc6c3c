package artefact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// A Relation is a table or a query, as it stands in a FROM.
type Relation struct {
	Connection Connection
	From       string
}

// AnyTable stands in a FROM for a table that is not known. The resolver takes it for each that has the columns.
const AnyTable = "{{ table }}"

// TableIn returns a table. Its database is the connection's, so that a copy in another still matches by name.
func TableIn(c Connection, schema, table string, d manifests.Dialect) Relation {
	return Relation{c, d.QuoteName(manifests.NameOf(schema, table))}
}

var lastSemicolon = regexp.MustCompile(`;[\s;]*(--[^\n]*\s*)*$`)

// QueryIn returns a query that someone has written.
func QueryIn(c Connection, sql string) Relation {
	return Relation{c, "(" + lastSemicolon.ReplaceAllString(sql, "") + "\n)"}
}

// An Origin is a column of a relation. Without a column it is the relation's rows, and "*" is every column.
type Origin struct {
	Relation
	Column string
	Path   string // into the column's JSON, with dots between the keys
}

func (o Origin) sql(alias string, d manifests.Dialect) string {
	if o.Column == "*" {
		return alias + ".*"
	}
	term := alias + "." + d.Quote(o.Column)
	escaped := strings.NewReplacer("'", "''", `\`, "", `"`, "").Replace(o.Path)
	switch {
	case o.Path == "":
		return term
	case dialect.Of(d).ArrowsTakeJSONPath:
		return term + `->'$."` + strings.ReplaceAll(escaped, ".", `"."`) + `"'`
	}
	return term + "->'" + strings.ReplaceAll(escaped, ".", "'->'") + "'"
}

// Reads gathers what one reader does with columns. The zero value is ready.
type Reads struct {
	relations []Relation
	columns   map[Relation][]Origin
	roles     map[Origin]lineage.Roles
	gaps      []Query
}

// Add notes that columns are read in a role.
func (r *Reads) Add(role lineage.Roles, origins ...Origin) {
	if r.roles == nil {
		r.roles, r.columns = map[Origin]lineage.Roles{}, map[Relation][]Origin{}
	}
	for _, o := range origins {
		if r.columns[o.Relation] == nil {
			r.relations = append(r.relations, o.Relation)
		}
		if r.roles[o] == 0 {
			r.columns[o.Relation] = append(r.columns[o.Relation], o)
		}
		r.roles[o] |= role
	}
}

// Has reports whether a column has been read.
func (r *Reads) Has(o Origin) bool { return r.roles[o] != 0 }

// Run notes that relations are queried, whichever of their columns are taken.
func (r *Reads) Run(relations ...Relation) {
	for _, relation := range relations {
		r.Add(lineage.Select, Origin{Relation: relation})
	}
}

// Doubt notes that any column of some relations may be read.
func (r *Reads) Doubt(reason string, relations ...Relation) {
	for _, relation := range relations {
		r.addGap(Query{Connection: relation.Connection, SQL: "SELECT * FROM " + relation.From + " t", Unreadable: reason})
	}
}

// Lack is [Reader.Lacks].
func (r *Reads) Lack(c Connection, reason string) { r.addGap(Reader{}.Lacks(c, reason)) }

func (r *Reads) addGap(gap Query) {
	if !slices.Contains(r.gaps, gap) {
		r.gaps = append(r.gaps, gap)
	}
}

// Queries writes one for each relation, so that a table that is not known puts no other in doubt.
func (r *Reads) Queries(by Reader, d manifests.Dialect) (queries []Query) {
	for _, relation := range r.relations {
		s := Select{From: relation.From + " t"}
		for _, o := range r.columns[relation] {
			switch o.Column {
			case "":
			case "*":
				s.Add(lineage.Select, o.sql("t", d))
			default:
				s.Add(r.roles[o], o.sql("t", d))
			}
		}
		queries = append(queries, by.Runs(relation.Connection, s.String()))
	}
	for _, gap := range r.gaps {
		gap.Reader = by
		queries = append(queries, gap)
	}
	return queries
}
