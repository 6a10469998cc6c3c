// Package snowflake is the warehouse engine for Snowflake. Start with [Open].
//
// It masks by policies, which go with a column into views, so there are no routes round them to find.
package snowflake

import (
	"database/sql"
	"io"
	"strings"
	"sync"

	"github.com/snowflakedb/gosnowflake"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

type engine struct {
	vouchedFor []string // the masking policies and tags that hide nothing from this role
}

var _ interface {
	warehouse.Engine
	warehouse.DefinitionReader
	warehouse.HistoryReader
	warehouse.Loader
	warehouse.Auditor
	warehouse.FateFinder
	warehouse.StageVetter
	warehouse.Masker
	warehouse.Format1Upgrader
} = engine{}

var silenceDriver = sync.OnceFunc(func() { gosnowflake.GetLogger().SetOutput(io.Discard) })

// Open is the engine's [warehouse.Opener].
func Open(at warehouse.Address) (_ warehouse.Driver, err error) {
	silenceDriver()
	var s signIn
	if at.Settings.Profile != "" {
		if s, err = readProfile(at.Settings.Profile); err != nil {
			return warehouse.Driver{}, err
		}
	}
	if err := s.takeURL(at.URL); err != nil {
		return warehouse.Driver{}, err
	}
	if err := s.takePolicy(at.Settings, at.Dir); err != nil {
		return warehouse.Driver{}, err
	}
	settings, err := s.driverConfig()
	if err != nil {
		return warehouse.Driver{}, err
	}
	return warehouse.Driver{
		Engine:  engine{vouchedFor: at.Settings.SeesThrough},
		Pool:    sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, settings)),
		Secrets: []string{at.URL, s.Password, settings.Token, s.Passphrase, s.ClientSecret},

		Admission: s.admission,
	}, nil
}

func (engine) Syntax() warehouse.Syntax {
	return warehouse.Syntax{
		Literal:      literal,
		Text:         "TO_VARCHAR(%s)",
		MD5:          "MD5(%s)",
		DistinctKeys: sqltext.CountDistinct,
		JSON:         jsonSyntax,
		Begin:        "BEGIN",
		DDLCommits:   true,
	}
}

func literal(s string) string { return sqltext.Literal(strings.ReplaceAll(s, `\`, `\\`)) }
