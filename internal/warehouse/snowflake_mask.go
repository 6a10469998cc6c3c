package warehouse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// maskName is the tag's name, and starts those of the policies. It is how the gate tells its own from others'.
const maskName = "FEEDGATE_NEW"

// planMask sets the policy last and unsets it last, so that the policy alone tells whether a column is done.
func (snowflake) planMask(s session, m Mask) (p MaskPlan, err error) {
	d, name, policies := manifests.Snowflake, m.Table.Name, map[string]string{}
	err = s.each(fmt.Sprintf(`SELECT REF_COLUMN_NAME, POLICY_NAME FROM TABLE(%s(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => 'table')) WHERE POLICY_KIND = 'MASKING_POLICY'`,
		informationSchema(name.Database, "POLICY_REFERENCES"), snowflakeLiteral(d.QuoteName(name))), func(r row) { policies[r[0]] = r[1] })
	beside := func(object string) string { return d.QuoteName(manifests.NameOf(name.Database, name.Schema, object)) }
	inRole := strings.Join(mapped(m.Roles, func(role string) string {
		if folded, err := manifests.ParseName(role, d); err == nil {
			role = folded.Table
		}
		return "IS_ROLE_IN_SESSION(" + snowflakeLiteral(role) + ")"
	}), " OR ")
	add := func(statements ...string) {
		p.Statements = append(p.Statements, slices.DeleteFunc(statements, func(s string) bool { return slices.Contains(p.Statements, s) })...)
	}
	for _, c := range m.Table.Columns {
		typ, _, _ := strings.Cut(strings.ToUpper(c.Type.String()), "(")
		have, want := policies[c.Name], strings.ToUpper(fmt.Sprintf("%s_%s_%.8s", maskName, typ, rows.HashOf(inRole)))
		alter := fmt.Sprintf("ALTER %s %s MODIFY COLUMN %s ", map[bool]string{true: "VIEW", false: "TABLE"}[m.Table.View], d.QuoteName(name), d.Quote(c.Name))
		switch hidden, ours := slices.Contains(m.Hidden, c.Name), strings.HasPrefix(have, maskName+"_"); {
		case hidden && have != "" && !ours:
			p.Obstacles = append(p.Obstacles, c.Name+" has the masking policy "+have+", which the gate did not make")
		case hidden && have != want:
			add(fmt.Sprintf("CREATE MASKING POLICY IF NOT EXISTS %s AS (V %s) RETURNS %[2]s -> CASE WHEN %s THEN NULL ELSE V END", beside(want), typ, inRole),
				"CREATE TAG IF NOT EXISTS "+beside(maskName), alter+"SET TAG "+beside(maskName)+" = 'awaiting approval'",
				alter+"SET MASKING POLICY "+beside(want)+map[bool]string{true: " FORCE"}[ours])
		case !hidden && ours:
			add(alter+"UNSET TAG "+beside(maskName), alter+"UNSET MASKING POLICY")
		}
	}
	return p, err
}
