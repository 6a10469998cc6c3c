package snowflake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// maskName is the tag's name, and starts those of the policies. It is how the gate tells its own from others'.
const maskName = "FEEDGATE_NEW"

const policiesQuery = `
SELECT REF_COLUMN_NAME, POLICY_NAME FROM TABLE(%s(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => 'table'))
WHERE POLICY_KIND = 'MASKING_POLICY'`

// PlanMask sets the policy last and unsets it last, so that the policy alone tells whether a column is done.
func (engine) PlanMask(s warehouse.Session, m warehouse.Mask) (warehouse.MaskPlan, error) {
	name := m.Table.Name
	policies := map[string]string{}
	query := fmt.Sprintf(policiesQuery, informationSchema(name.Database, "POLICY_REFERENCES"), literal(s.Dialect.QuoteName(name)))
	err := s.Each(query, func(r warehouse.Row) { policies[r[0]] = r[1] })
	p := maskPlanner{table: m.Table, inRole: strings.Join(sqltext.Map(m.Roles, isInRole), " OR ")}
	for _, c := range m.Table.Columns {
		policy := policies[c.Name]
		hidden := slices.Contains(m.Hidden, c.Name)
		ours := strings.HasPrefix(policy, maskName+"_")
		switch {
		case hidden && policy != "" && !ours:
			p.Obstacles = append(p.Obstacles, c.Name+" has the masking policy "+policy+", which the gate did not make")
		case hidden:
			p.hide(c, policy)
		case ours:
			p.add(p.alter(c)+"UNSET TAG "+p.inSchema(maskName), p.alter(c)+"UNSET MASKING POLICY")
		}
	}
	return p.MaskPlan, err
}

func isInRole(role string) string {
	if folded, err := manifests.ParseName(role, manifests.Snowflake); err == nil {
		role = folded.Table
	}
	return "IS_ROLE_IN_SESSION(" + literal(role) + ")"
}

type maskPlanner struct {
	warehouse.MaskPlan
	table  manifests.Table
	inRole string // the condition that a reader may not see a hidden column
}

// hide gives a column the policy for its type and the roles, unless it has that one.
func (p *maskPlanner) hide(c manifests.Column, current string) {
	typ, _, _ := strings.Cut(strings.ToUpper(c.Type.String()), "(")
	name := strings.ToUpper(fmt.Sprintf("%s_%s_%.8s", maskName, typ, rows.HashOf(p.inRole)))
	if name == current {
		return
	}
	policy, tag := p.inSchema(name), p.inSchema(maskName)
	setPolicy := p.alter(c) + "SET MASKING POLICY " + policy
	if current != "" {
		setPolicy += " FORCE"
	}
	p.add(
		fmt.Sprintf("CREATE MASKING POLICY IF NOT EXISTS %s AS (V %s) RETURNS %[2]s -> CASE WHEN %s THEN NULL ELSE V END",
			policy, typ, p.inRole),
		"CREATE TAG IF NOT EXISTS "+tag,
		p.alter(c)+"SET TAG "+tag+" = 'awaiting approval'",
		setPolicy,
	)
}

// add leaves out the statements that the plan has already.
func (p *maskPlanner) add(statements ...string) {
	for _, statement := range statements {
		if !slices.Contains(p.Statements, statement) {
			p.Statements = append(p.Statements, statement)
		}
	}
}

// inSchema names an object beside the table.
func (p *maskPlanner) inSchema(object string) string {
	return manifests.Snowflake.QuoteName(manifests.NameOf(p.table.Name.Database, p.table.Name.Schema, object))
}

// alter starts a statement that changes a column.
func (p *maskPlanner) alter(c manifests.Column) string {
	kind := "TABLE"
	if p.table.View {
		kind = "VIEW"
	}
	table, column := manifests.Snowflake.QuoteName(p.table.Name), manifests.Snowflake.Quote(c.Name)
	return fmt.Sprintf("ALTER %s %s MODIFY COLUMN %s ", kind, table, column)
}
