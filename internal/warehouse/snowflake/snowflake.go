// Package snowflake is the warehouse engine for Snowflake. Start with [Open].
//
// It masks by policies, which go with a column into views, so there are no routes round them to find.
package snowflake

import (
	"database/sql"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/snowflakedb/gosnowflake"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

type engine struct{}

var _ interface {
	warehouse.Engine
	warehouse.DefinitionReader
	warehouse.HistoryReader
	warehouse.Loader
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
		Engine:  engine{},
		Pool:    sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, settings)),
		Secrets: []string{at.URL, s.Password, settings.Token, s.Passphrase},
	}, nil
}

func (engine) Syntax() warehouse.Syntax {
	return warehouse.Syntax{
		Literal:      literal,
		Text:         "TO_VARCHAR(%s)",
		MD5:          "MD5(%s)",
		DistinctKeys: sqltext.CountDistinct,
		Begin:        "BEGIN",
		DDLCommits:   true,
	}
}

func literal(s string) string { return sqltext.Literal(strings.ReplaceAll(s, `\`, `\\`)) }

// isRefusal tells an error in SQL, such as a missing grant, from one in the connection.
func isRefusal(err error) bool {
	var refusal *gosnowflake.SnowflakeError
	return errors.As(err, &refusal) && refusal.Number < 200000 // the driver's own and sign-in errors are numbered above
}

func (engine) Classify(err error) warehouse.ErrorKind {
	refusal, ok := errors.AsType[*gosnowflake.SnowflakeError](err)
	switch {
	case !ok || !isRefusal(err):
		return warehouse.Unreachable
	case refusal.Number == 625: // too many are waiting for one table
		return warehouse.Locked
	case refusal.SQLState == "42501":
		return warehouse.Denied
	case strings.HasPrefix(refusal.SQLState, "22"), strings.HasPrefix(refusal.SQLState, "23"):
		return warehouse.BadValue
	case strings.HasPrefix(refusal.SQLState, "57"): // it was cancelled or timed out, or has no warehouse
		return warehouse.Unreachable
	}
	return warehouse.Refused
}
