package manifests

import (
	pg "github.com/pganalyze/pg_query_go/v5"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/parse"
)

func (b *schemaBuilder) createDomain(d *pg.CreateDomainStmt) {
	names := parse.Names(d.Domainname)
	column, _ := b.column(&pg.ColumnDef{TypeName: d.TypeName, CollClause: d.CollClause, Constraints: d.Constraints})
	b.domains[names[len(names)-1]] = column
}

// changesDomain refuses what would reach a column through its domain, since a column keeps only the domain's type.
func (b *schemaBuilder) changesDomain(n *pg.Node) error {
	var changed [][]*pg.Node
	if altered := n.GetAlterDomainStmt(); altered.GetSubtype() == "N" { // DROP NOT NULL
		changed = append(changed, altered.TypeName)
	}
	if dropped := n.GetDropStmt(); dropped.GetRemoveType() == pg.ObjectType_OBJECT_DOMAIN && b.cascades {
		for _, object := range dropped.Objects {
			changed = append(changed, object.GetTypeName().GetNames())
		}
	}
	for _, written := range changed {
		if names := parse.Names(written); b.usedDomains[names[len(names)-1]] {
			return problem.New("this changes the columns of the domain %s, and cannot be followed", names[len(names)-1]).Try(compareDumps)
		}
	}
	return nil
}
