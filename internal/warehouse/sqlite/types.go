package sqlite

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

// affinity is what SQLite turns a value into when it can, going by the words in the column's type.
func affinity(t manifests.Type) string {
	has := func(part string) bool { return strings.Contains(t.String(), part) }
	switch {
	case has("int"):
		return "INTEGER"
	case has("char"), has("clob"), has("text"):
		return "TEXT"
	case has("blob"), t.String() == "", t.String() == "any":
		return "ANY"
	case has("real"), has("floa"), has("doub"):
		return "REAL"
	}
	return "NUMERIC"
}

// AsStored relies on this: to compare text with a cast is to convert it as a column would.
func (engine) AsStored(value string, in manifests.Type) string {
	switch affinity(in) {
	case "TEXT":
		return fmt.Sprintf("iif(typeof(%s) = 'blob', %[1]s, CAST(%[1]s AS TEXT))", value)
	case "REAL":
		return fmt.Sprintf("iif(%s = CAST(%[1]s AS NUMERIC), CAST(%[1]s AS REAL), %[1]s)", value)
	case "ANY":
		return value
	}
	asNumeric := fmt.Sprintf("iif(%s = CAST(%[1]s AS NUMERIC), CAST(%[1]s AS NUMERIC), %[1]s)", value)
	return fmt.Sprintf("iif(%s = CAST(%[1]s AS INTEGER), CAST(%[1]s AS INTEGER), %s)", value, asNumeric)
}

// Conversions looks for what another affinity would alter, such as the text 007 in a column of integers.
func (e engine) Conversions(value string, from, to manifests.Type) []warehouse.Conversion {
	stored := e.AsStored(value, to)
	var stray string
	switch {
	case from.Family == to.Family:
	case typefit.HasDate(to):
		stray = "date(" + value + ") IS NULL OR typeof(" + value + ") <> 'text' OR typeof(" + stored + ") <> 'text'"
	case to.Family == manifests.Integer, to.Family == manifests.Boolean:
		stray = "typeof(" + stored + ") <> 'integer'"
	case to.Family == manifests.Decimal, to.Family == manifests.Float:
		stray = "typeof(" + stored + ") NOT IN ('integer', 'real')"
	}
	if affinity(from) == affinity(to) || affinity(to) == "ANY" {
		return []warehouse.Conversion{{Value: value, StrayIf: stray}}
	}
	lost := "CASE typeof(" + value + ")" +
		" WHEN 'text' THEN " + sqltext.TrimFraction(sqltext.Cast(stored, "TEXT")) + " <> " + sqltext.TrimFraction(value) +
		" WHEN 'integer' THEN " + sqltext.Cast(stored, "INTEGER") + " <> " + value +
		" WHEN 'real' THEN " + sqltext.Cast(stored, "REAL") + " <> " + value + " END"
	return []warehouse.Conversion{{Value: value, LostIf: lost, StrayIf: stray}}
}

// stray finds what SQLite keeps as it was given, because the column's type cannot take it.
func stray(value string, t manifests.Type) string {
	storedAs := "typeof(" + engine{}.AsStored(value, t) + ")"
	isNumber, number := storedAs+" IN ('integer', 'real')", rows.StrayNumber
	var fits string
	switch t.Family {
	case manifests.Integer:
		fits, number = "typeof("+value+") = 'integer' OR "+storedAs+" = 'integer'", rows.StrayFraction
	case manifests.Decimal, manifests.Float, manifests.Boolean:
		fits = "typeof(" + value + ") IN ('integer', 'real') OR " + isNumber
	case manifests.Date, manifests.Timestamp:
		fits = "date(" + value + ") IS NOT NULL AND NOT " + isNumber
	default:
		return ""
	}
	return fmt.Sprintf("CASE WHEN %s IS NULL OR %s THEN NULL WHEN %s THEN '%s' WHEN trim(%[1]s) = '' THEN '%[5]s' ELSE '%s' END",
		value, fits, isNumber, number, rows.StrayBlank, rows.StrayText)
}

const dependentsQuery = `SELECT type, name, sql FROM sqlite_schema WHERE type <> 'table' AND sql IS NOT NULL ORDER BY name`

// ChangeType finds in its way whatever names the column, since SQLite would rewrite that to follow the old one.
func (e engine) ChangeType(
	s warehouse.Session, table manifests.Name, column manifests.Column, to manifests.Type,
) (warehouse.TypeChange, error) {
	change := e.LoadSyntax().ReplaceColumn(s.Dialect, "TABLE", table, column.Name, to)
	err := s.Each(dependentsQuery, func(r warehouse.Row) {
		named := script.MentionsIn(r[2], dialect.Of(manifests.SQLite))
		if named.Has(column.Name) && (r[0] == "view" || named.Has(table.Table)) { // a view may have it through another
			change.InTheWay = append(change.InTheWay, r[0]+" "+r[1])
		}
	})
	return change, err
}
