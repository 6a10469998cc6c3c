package snowflake

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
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
