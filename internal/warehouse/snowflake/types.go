package snowflake

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

// AsStored leaves the value as it is.
func (engine) AsStored(value string, _ manifests.Type) string { return value }

func asText(value string) string { return "TO_VARCHAR(" + value + ")" }

// Conversions tries a cast, and then one through text. A cast that would cut a value fails.
func (engine) Conversions(value string, from, to manifests.Type) []warehouse.Conversion {
	from, to = typefit.Uncollated(from), typefit.Uncollated(to)
	text := asText(value)
	direct := sqltext.Cast(value, to.String())
	viaText := sqltext.Cast(text, to.String())
	switch {
	case typefit.Fits(from, to) && isStructure(from) && !isStructure(to): // which is never cast unasked
		return []warehouse.Conversion{{Value: direct}}
	case typefit.Fits(from, to):
		return []warehouse.Conversion{{Value: value}}
	case typefit.ChangesMeaning(from, to), from.Family == manifests.Other, to.Family == manifests.Other:
		return []warehouse.Conversion{{Value: "NULL", LostIf: sqltext.True}}
	case typefit.IsTextToFraction(from, to) && (to.Family == manifests.Float || to.Scale > 0):
		lost := sqltext.TrimFraction(asText(direct)) + " <> " + sqltext.TrimFraction(value)
		return []warehouse.Conversion{{Value: direct, LostIf: lost}}
	case to.Family == manifests.Text && to.Size == 0 && from.Family != manifests.Float:
		return []warehouse.Conversion{{Value: text}}
	case to.Family == manifests.Text:
		lost := fmt.Sprintf("LENGTH(%s) > %d OR %s <> %s", text, cmp.Or(to.Size, longestText), sqltext.Cast(text, from.String()), value)
		return []warehouse.Conversion{{Value: text, LostIf: lost}}
	}
	differsWhenCastBack := func(converted string) string {
		return sqltext.Cast(converted, from.String()) + " IS DISTINCT FROM " + value
	}
	return []warehouse.Conversion{
		{Value: direct, LostIf: differsWhenCastBack(direct)},
		{Value: viaText, LostIf: differsWhenCastBack(asText(viaText))},
	}
}

func isStructure(t manifests.Type) bool {
	return t.Family == manifests.JSON && strings.Contains(t.String(), "(")
}

const longestText = 1 << 27

// ChangeType allows in place what SET DATA TYPE does: a longer VARCHAR, or more precision at the same scale.
func (e engine) ChangeType(
	s warehouse.Session, table manifests.Name, column manifests.Column, to manifests.Type,
) (warehouse.TypeChange, error) {
	kind, err := kindOf(s, table)
	from := column.Type
	hasSize := from.Family == manifests.Text || from.Family == manifests.Decimal
	onlyGrows := to.Family == from.Family && to.Scale == from.Scale && typefit.Widens(from, to)
	if !hasSize || !onlyGrows {
		return e.LoadSyntax().ReplaceColumn(s.Dialect, kind, table, column.Name, to), err
	}
	statement := fmt.Sprintf("ALTER %s %s ALTER COLUMN %s SET DATA TYPE %s",
		kind, s.Dialect.QuoteName(table), s.Dialect.Quote(column.Name), e.LoadSyntax().Declare(to))
	return warehouse.TypeChange{Statements: []string{statement}, InPlace: true}, err
}
