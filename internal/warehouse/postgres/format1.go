package postgres

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) Format1Sum(columns []string) string {
	return "sum(hashtextextended(ROW(" + sqltext.List(columns) + ")::text, 0))"
}

func (engine) UpgradeLog(s warehouse.Session, log warehouse.AppendLog) ([]string, error) {
	key, err := s.One("SELECT min(conname) FROM pg_constraint WHERE contype = 'p' AND conrelid = " + regclass(log.Table.Name))
	if err != nil {
		return nil, err
	}
	return []string{log.AlterStatement("DROP CONSTRAINT " + s.Dialect.Quote(key[0]))}, nil
}

func (engine) Format1Type(t manifests.Type) string { return t.String() }
