package enginetest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func catalogueDescribesTable(s subject) {
	s.must("CREATE TABLE t (b int NOT NULL, a int NOT NULL, note varchar(9), fee decimal(9,2) DEFAULT 0, PRIMARY KEY (a, b))")
	table := s.find(s.connect(), "t")
	describe := func(c manifests.Column) string {
		return fmt.Sprintf("%s required=%t", strings.ToLower(c.Name), c.NotNull && !c.HasDefault)
	}
	s.want("columns", sqltext.ListOf(table.Columns, describe), "b required=true, a required=true, note required=false, fee required=false")
	s.want("key", sqltext.ListOf(slices.Sorted(slices.Values(table.PrimaryKey)), strings.ToLower), "a, b")
	s.want("note's type", string(table.Columns[2].Type.Family), string(manifests.Text))
	s.want("fee has a default", fmt.Sprint(table.Columns[3].HasDefault), "true")
}

func catalogueQueriesDoNotGrow(s subject) {
	queriesToFind := func(name string) string {
		db := s.connect()
		s.find(db, name)
		return fmt.Sprint(db.Queries())
	}
	s.must("CREATE TABLE t (a int)")
	forOne := queriesToFind("t")
	for n := range 11 {
		s.must(fmt.Sprintf("CREATE TABLE t%d (a int)", n))
	}
	s.want("queries for 12 tables", queriesToFind("t10"), forOne)
}

func viewsHaveText(s subject) {
	s.must("CREATE TABLE t (wanted int, other int)", "CREATE VIEW v AS SELECT wanted FROM t")
	s.role.Grant(s, "views")
	db := s.connect()
	c, err := db.Catalog(s.Context(), []string{"t"})
	s.check(err)
	definitions, err := db.Definitions(s.Context(), c)
	s.check(err)
	isOurs := func(d manifests.Definition) bool {
		return strings.EqualFold(d.Name.Table, "v") && strings.Contains(strings.ToLower(d.SQL), "wanted")
	}
	if !slices.ContainsFunc(definitions.Definitions, isOurs) {
		s.Errorf("the view is not among %v", definitions)
	}
}
