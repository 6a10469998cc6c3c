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

// PlanMask sets the policy last and unsets it last, so that the policy alone tells whether a column is done.
// A column's own policy outranks a tag's, so the gate's gives way to any other, or it would unmask the column for the other roles.
func (engine) PlanMask(s warehouse.Session, m warehouse.Mask) (warehouse.MaskPlan, error) {
	covers, err := coversOf(s, m.Table)
	if err != nil {
		return warehouse.MaskPlan{}, err
	}
	p := maskPlanner{table: m.Table, inRole: strings.Join(sqltext.Map(m.Roles, isInRole), " OR ")}
	p.kind, err = kindOf(s, m.Table.Name)
	for _, c := range m.Table.Columns {
		ours, others := "", covers[c.Name]
		if len(others) > 0 && others[0].isOurs() {
			ours, others = others[0].policy, others[1:]
		}
		hidden := slices.Contains(m.Hidden, c.Name)
		if hidden && len(others) == 0 {
			p.hide(c, ours)
			continue
		}
		if hidden {
			p.Obstacles = append(p.Obstacles, c.Name+" "+others[0].String()+obstacleEnding(others[0]))
		}
		if ours != "" {
			p.add(p.alter(c)+"UNSET TAG "+p.inSchema(maskName), p.alter(c)+"UNSET MASKING POLICY")
		}
	}
	return p.MaskPlan, err
}

func obstacleEnding(c cover) string {
	if c.policy == "" {
		return " that the gate's would override (to let it look, grant it " + applyMasks + " ON ACCOUNT)"
	}
	return ", which the gate did not make"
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
	kind   string // what ALTER calls it
	inRole string // the condition that a reader may not see a hidden column
}

// hide gives a column the policy for its type and the roles, unless it has that one.
func (p *maskPlanner) hide(c manifests.Column, current string) {
	typ, _, _ := strings.Cut(strings.ToUpper(c.Type.String()), "(")
	name := strings.ToUpper(fmt.Sprintf("%s_%s_%.8s", maskName, typ, rows.HashOf(p.inRole)))
	if strings.HasSuffix(current, name) {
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
	table, column := manifests.Snowflake.QuoteName(p.table.Name), manifests.Snowflake.Quote(c.Name)
	return fmt.Sprintf("ALTER %s %s MODIFY COLUMN %s ", p.kind, table, column)
}
