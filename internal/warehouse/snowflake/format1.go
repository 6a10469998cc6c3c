package snowflake

import (
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) Format1Sum(columns []string) string { return "HASH_AGG(" + sqltext.List(columns) + ")" }

// UpgradeLog goes a step at a time, and can go on from wherever an earlier attempt stopped.
func (e engine) UpgradeLog(_ warehouse.Session, log warehouse.AppendLog) ([]string, error) {
	alter := "ALTER TABLE " + log.QuotedName() + " "
	statements := sqltext.Map(log.AddedColumns(), func(column string) string { return alter + e.LoadSyntax().AddColumn + " " + column })
	if log.Table.PrimaryKey != nil {
		statements = append(statements, alter+"DROP PRIMARY KEY")
	}
	return statements, nil
}

// Format1Type leaves out the parameters that only DESCRIBE gives.
func (engine) Format1Type(t manifests.Type) string {
	if t.Family == manifests.Text || t.Family == manifests.Binary || t.Family == manifests.Decimal {
		return t.String()
	}
	name, _, _ := strings.Cut(t.String(), "(")
	return name
}
