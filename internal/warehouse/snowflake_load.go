package warehouse

import (
	"fmt"

	"github.com/feedgate/feedgate/manifests"
)

func (snowflake) checksum(s session, _ manifests.Name, columns []manifests.Column) (string, error) {
	cells := mapped(columns, func(c manifests.Column) string {
		cell := "s." + s.Dialect.Quote(c.Name)
		if t := c.Type.String(); t == "geography" || t == "geometry" { // which HASH_AGG refuses
			return "ST_ASWKB(" + cell + ")"
		}
		return cell
	})
	return "HASH_AGG(" + list(cells) + ")", nil
}

// terms has no constraints, since Snowflake enforces only NOT NULL.
func (snowflake) terms(_ session, target manifests.Table, _ manifests.Name) (t terms, err error) {
	if target.View {
		cause := "the target is a view, which takes no rows"
		t.frozen, t.closed = "it is a view", []Obstacle{{Subject: cause, Cause: cause, Fix: "Make the table behind it the feed's target."}}
	}
	return t, nil
}

func (snowflake) stored(value string, _ manifests.Type) string { return value } // which is only ever tested for NULL

// conversions tries a cast, and then one through text. A cast that would cut a value fails.
func (snowflake) conversions(value string, from, to manifests.Type) []conversion {
	from.Collation, to.Collation = "", ""
	text := "TO_VARCHAR(" + value + ")"
	direct, spelled := cast(value, to.String()), cast(text, to.String())
	switch {
	case holds(to, from):
		return []conversion{{value: value}}
	case changesMeaning(from, to), from.Family == manifests.Other, to.Family == manifests.Other:
		return []conversion{{"NULL", always}}
	case spellsFraction(from, to) && (to.Family == manifests.Float || to.Scale > 0):
		return []conversion{{direct, unpadded("TO_VARCHAR("+direct+")") + " <> " + unpadded(value)}}
	case to.Family == manifests.Text && to.Size == 0 && from.Family != manifests.Float:
		return []conversion{{value: text}}
	case to.Family == manifests.Text:
		return []conversion{{text, fmt.Sprintf("LENGTH(%s) > %d OR %s <> %s", text, textLength(to), cast(text, from.String()), value)}}
	}
	differs := func(back string) string { return cast(back, from.String()) + " IS DISTINCT FROM " + value }
	return []conversion{{direct, differs(direct)}, {spelled, differs("TO_VARCHAR(" + spelled + ")")}}
}

func textLength(t manifests.Type) int {
	if t.Size == 0 {
		return 1 << 27 // the greatest that Snowflake has
	}
	return t.Size
}

// retyping allows in place what SET DATA TYPE does: a longer VARCHAR, or more precision at the same scale.
func (snowflake) retyping(s session, table manifests.Name, column manifests.Column, to manifests.Type) (retyping, error) {
	from := column.Type
	sizes := from.Family == manifests.Text || from.Family == manifests.Decimal
	if !sizes || to.Family != from.Family || to.Scale != from.Scale || compareValues(from, to) != manifests.Widened {
		return s.replacing(table, column.Name, to), nil
	}
	statement := "ALTER TABLE " + s.Dialect.QuoteName(table) + " ALTER COLUMN " + s.Dialect.Quote(column.Name) + " SET DATA TYPE " + s.declare(to)
	return retyping{statements: []string{statement}, inPlace: true}, nil
}

// No reader ever waits for a lock on Snowflake, and the MERGE that records a load settles any race.
func (snowflake) limitWaits(session) error               { return nil }
func (snowflake) takeTurn(session, manifests.Name) error { return nil }
func (snowflake) endTurn(session) error                  { return nil }

// upgradeLog goes a step at a time, and can go on from wherever an earlier attempt stopped.
func (snowflake) upgradeLog(s session, log appendLog) ([]string, error) {
	statements := mapped(log.laterColumns(), func(column string) string { return "ALTER TABLE " + log.name() + " " + s.addColumn + " " + column })
	if log.table.PrimaryKey != nil {
		statements = append(statements, "ALTER TABLE "+log.name()+" DROP PRIMARY KEY")
	}
	return statements, nil
}
