package mysql

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) Format1Sum(columns []string) string {
	cells := sqltext.ListOf(columns, func(c string) string { return "quote(CAST(" + c + " AS BINARY))" })
	return "sum(CAST(conv(left(md5(concat_ws(',', " + cells + ")), 15), 16, 10) AS UNSIGNED))"
}

func (e engine) UpgradeLog(_ warehouse.Session, log warehouse.AppendLog) ([]string, error) {
	return []string{log.AlterStatement("DROP PRIMARY KEY") + "," + e.LoadSyntax().TableOptions}, nil
}

func (engine) Format1Type(t manifests.Type) string { return t.String() }
