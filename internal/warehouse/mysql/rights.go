package mysql

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// rights are what the connection's own user may do.
type rights struct {
	grantee   string
	isMariaDB bool
	grants    []grant
}

func (e engine) rights(s warehouse.Session) (r rights, err error) {
	who, err := s.One("SELECT CURRENT_USER(), VERSION() LIKE '%MariaDB%'")
	if err != nil {
		return r, err
	}
	r.grantee, r.isMariaDB = e.Grantee(who[0]), who.Bool(1)
	err = s.Each("SHOW GRANTS", func(row warehouse.Row) { r.grants = append(r.grants, parseGrant(row[0])) })
	return r, err
}

const everything = "*"

func (r rights) has(privilege string, on manifests.Name) bool {
	return slices.ContainsFunc(r.grants, func(g grant) bool {
		return g.gives(privilege) && (g.coversSchema(on.Schema) || g.schema == on.Schema && g.table == on.Table)
	})
}

// statement grants privileges on a table, or on [everything] in a schema or in the server.
func (r rights) statement(on manifests.Name, privileges ...string) string {
	quote := func(name string) string {
		if name == everything {
			return name
		}
		return manifests.MySQL.Quote(name)
	}
	option := ""
	if slices.Contains(privileges, grantOption) {
		privileges, option = []string{"SELECT"}, " WITH "+grantOption
	}
	return "GRANT " + strings.Join(privileges, ", ") + " ON " + quote(on.Schema) + "." + quote(on.Table) + " TO " + r.grantee + option
}

// lack is nil if the user has all the privileges on a table. It advises a grant on its schema, which outlasts the table.
func (r rights) lack(cause string, on manifests.Name, privileges ...string) []warehouse.Lack {
	missing := slices.DeleteFunc(privileges, func(p string) bool { return r.has(p, on) })
	if len(missing) == 0 {
		return nil
	}
	return []warehouse.Lack{warehouse.NewLack(cause, r.statement(manifests.NameOf(on.Schema, everything), missing...))}
}

func (e engine) Lacks(s warehouse.Session, c warehouse.Catalog, n warehouse.Need) ([]warehouse.Lack, error) {
	r, err := e.rights(s)
	switch n.Purpose {
	case warehouse.ReadStage, warehouse.ReadTable:
		return r.lack("this user may not read all of it", n.Table, "SELECT"), err
	case warehouse.WatchSchema:
		return optional(r.lack("this user sees only the tables that it has a grant on, and so no new one", n.Table, "SELECT")), err
	case warehouse.AppendTo:
		return r.lacksToAppend(n.Table), err
	case warehouse.MergeInto:
		return r.lack("this user may not update the target", n.Table, "UPDATE"), err
	case warehouse.KeepBeside:
		return r.lack("this user may not create and drop kept deliveries", manifests.NameOf(n.Table.Schema, everything), "CREATE",
			"INSERT", "DROP"), err
	case warehouse.MaskTable:
		return slices.Concat(
			r.lack("this user may not change who reads the tables", n.Table, "SELECT", grantOption),
			r.lack("this user may not see which views show a masked column", n.Table, "SHOW VIEW"),
			r.lack("this user may not see the grants of others", manifests.NameOf("mysql", everything), "SELECT")), err
	case warehouse.ReadViews:
		return r.lacksToReadViews(c), err
	}
	return nil, err
}

func optional(lacks []warehouse.Lack) []warehouse.Lack {
	for i := range lacks {
		lacks[i].Optional = true
	}
	return lacks
}

func (r rights) lacksToAppend(target manifests.Name) []warehouse.Lack {
	log := warehouse.LogBeside(target)
	lacks := slices.Concat(
		r.lack("this user may not create, alter or fill the target", target, "SELECT", "CREATE", "ALTER", "INSERT"),
		r.lack("this user may not record loads in "+log.String(), log, "SELECT", "CREATE", "ALTER", "INSERT"))
	if !r.has("DELETE", log) { // CREATE lets it be granted before the table exists
		lacks = append(lacks, warehouse.NewLack("this user may not forget loads in "+log.String(), r.statement(log, "CREATE", "DELETE")))
	}
	return lacks
}

func (r rights) lacksToReadViews(c warehouse.Catalog) (lacks []warehouse.Lack) {
	var schemas []string
	for _, t := range c.Tables {
		schemas = append(schemas, t.Name.Schema)
	}
	schemas = slices.Compact(schemas)
	for _, schema := range schemas {
		all := manifests.NameOf(schema, everything)
		lacks = slices.Concat(lacks,
			r.lack("this user may not read the views of "+schema, all, "SELECT", "SHOW VIEW"),
			optional(r.lack("what the triggers and events of "+schema+" read is hidden from this user", all, "TRIGGER", "EVENT")))
	}
	on, privilege := manifests.NameOf(everything, everything), "SHOW_ROUTINE"
	seen := "only " + words.List(schemas, len(schemas))
	lacks = append(lacks, optional(r.lack("this user sees "+seen+", so a view in any other database is unknown", on, "SELECT",
		"SHOW VIEW"))...)
	if r.isMariaDB {
		on, privilege = manifests.NameOf("mysql", "proc"), "SELECT"
	}
	if !r.has(privilege, on) && !r.has("SELECT", on) {
		lacks = append(lacks, warehouse.NewLack("what routines read is hidden from this user", r.statement(on, privilege)))
	}
	return lacks
}

// StageObstacles refuses a stage of which the user sees only some columns, since the others would be left behind unnoticed.
func (e engine) StageObstacles(s warehouse.Session, stage manifests.Table) ([]warehouse.Obstacle, error) {
	_, err := s.One("SELECT * FROM " + s.Dialect.QuoteName(stage.Name) + " LIMIT 0")
	if e.Classify(err) != warehouse.Denied {
		return nil, err
	}
	r, err := e.rights(s)
	partial := warehouse.TableObstacle("this user sees only some of the stage's columns", "Run: "+r.statement(stage.Name, "SELECT")+";")
	partial.Harmful = true
	return []warehouse.Obstacle{partial}, err
}
