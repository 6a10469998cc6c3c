package snowflake

import (
	"cmp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// holds reports whether a role in the session owns something, such as SCHEMA "A"."B", or has a privilege on it.
func holds(s warehouse.Session, privilege, on string) (bool, error) {
	granted, err := s.Records("SHOW GRANTS ON " + on)
	if isClosed(err) {
		return false, nil
	}
	var inSession []string
	for _, r := range granted {
		test := "IS_ROLE_IN_SESSION("
		if r.Get("granted_to") == "DATABASE_ROLE" {
			test = "IS_DATABASE_ROLE_IN_SESSION("
		}
		if slices.Contains([]string{privilege, ownership}, r.Get("privilege")) {
			inSession = append(inSession, test+literal(r.Get("grantee_name"))+")")
		}
	}
	if err != nil || inSession == nil {
		return false, err
	}
	r, err := s.One("SELECT CASE WHEN " + strings.Join(inSession, " OR ") + " THEN 1 END")
	return err == nil && r.Bool(0), err
}

const ownership = "OWNERSHIP"

// An audit gathers what the role lacks. After an error, it asks no more.
type audit struct {
	warehouse.Session
	role  string
	lacks []warehouse.Lack
	err   error
}

func (engine) Lacks(s warehouse.Session, c warehouse.Catalog, n warehouse.Need) ([]warehouse.Lack, error) {
	role, err := s.One("SELECT CURRENT_ROLE()")
	if err != nil {
		return nil, err
	}
	a := &audit{Session: s, role: s.Dialect.Quote(role[0])}
	schema, table := container{n.Table.Database, n.Table.Schema}, "TABLE "+s.Dialect.QuoteName(n.Table)
	if n.Table.Database != "" {
		a.require("this role may not use its database", "USAGE", schema[:1].String())
		a.require("this role may not use its schema", "USAGE", schema.String())
	}
	switch n.Purpose {
	case warehouse.ReadStage, warehouse.ReadTable:
		a.requireReading("this role may not read it", s.Dialect.QuoteName(n.Table),
			a.grant("SELECT", table), a.grant("SELECT", "FUTURE TABLES IN "+schema.String()))
	case warehouse.AppendTo:
		a.require("this role may not create tables beside it", "CREATE TABLE", schema.String())
		if n.Exists {
			a.require("this role does not own it, so it cannot add or widen a column", ownership, table)
		}
	case warehouse.WatchSchema:
		if !slices.ContainsFunc(c.Tables, func(t manifests.Table) bool { return t.Name.Schema == n.Table.Schema }) {
			a.lacks = append(a.lacks, warehouse.NewLack("this role sees no table in it",
				a.grant("REFERENCES", "ALL TABLES IN "+schema.String()), a.grant("REFERENCES", "FUTURE TABLES IN "+schema.String())))
		}
	case warehouse.MaskTable:
		a.require("this role may not create masking policies", "CREATE MASKING POLICY", schema.String())
		a.require("this role may not create tags", "CREATE TAG", schema.String())
		a.require("this role cannot mask "+n.Table.String()+", which it does not own", ownership, table)
	case warehouse.ReadViews:
		a.requireReading("secure views, and those that this role has no grant on, are hidden from it", accountTables,
			"GRANT DATABASE ROLE SNOWFLAKE.OBJECT_VIEWER TO ROLE "+a.role)
	case warehouse.ReadHistory:
		a.requireReading("this role sees only a week of queries, and not those of everyone", queryHistory,
			"GRANT DATABASE ROLE SNOWFLAKE.GOVERNANCE_VIEWER TO ROLE "+a.role)
	}
	return a.lacks, a.err
}

func (a *audit) grant(privilege, on string) string {
	statement := "GRANT " + privilege + " ON " + on + " TO ROLE " + a.role
	if privilege == ownership {
		statement += " COPY CURRENT GRANTS"
	}
	return statement
}

func (a *audit) require(cause, privilege, on string) {
	if a.err != nil {
		return
	}
	var has bool
	if has, a.err = holds(a.Session, privilege, on); !has {
		a.lacks = append(a.lacks, warehouse.NewLack(cause, a.grant(privilege, on)))
	}
}

func (a *audit) requireReading(cause, quotedTable string, grants ...string) {
	if a.err != nil {
		return
	}
	if a.err = tryReading(a.Session, quotedTable); isClosed(a.err) {
		a.lacks, a.err = append(a.lacks, warehouse.NewLack(cause, grants...)), nil
	}
}

// admission is what a role needs before it can read any catalogue.
func (s *signIn) admission(string) (grants []string) {
	role := cmp.Or(s.Role, "<its role>")
	if s.Warehouse != "" {
		grants = append(grants, "GRANT USAGE ON WAREHOUSE "+s.Warehouse+" TO ROLE "+role)
	}
	if s.Database != "" {
		grants = append(grants, "GRANT USAGE ON DATABASE "+s.Database+" TO ROLE "+role)
	}
	return grants
}
