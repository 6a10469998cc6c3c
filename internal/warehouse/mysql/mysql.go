// Package mysql is the warehouse engine for MySQL and MariaDB. It masks by column privileges, and has no history.
// Start with [Open].
package mysql

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

type engine struct{}

var _ interface {
	warehouse.Engine
	warehouse.DefinitionReader
	warehouse.Loader
	warehouse.StageVetter
	warehouse.Auditor
	warehouse.FateFinder
	warehouse.PartLister
	warehouse.Masker
	warehouse.RouteFinder
	warehouse.Canceller
	warehouse.Format1Upgrader
} = engine{}

// refusedAccount finds the host of the account that the server has kept out of a database.
var refusedAccount = regexp.MustCompile(`'@'([^']+)' to database`)

// Open is the engine's [warehouse.Opener].
func Open(at warehouse.Address) (warehouse.Driver, error) {
	settings, err := settingsOf(at.URL)
	var connector driver.Connector
	if err == nil {
		connector, err = mysqldriver.NewConnector(settings)
	}
	if err != nil {
		return warehouse.Driver{}, warehouse.BadURL("mysql://user:password@host:3306/database")
	}
	admission := func(refusal string) []string {
		account := settings.User
		if named := refusedAccount.FindStringSubmatch(refusal); named != nil {
			account += "@" + named[1]
		}
		return []string{rights{grantee: engine{}.Grantee(account)}.statement(manifests.NameOf(settings.DBName, everything), "SELECT")}
	}
	return warehouse.Driver{Engine: engine{}, Pool: sql.OpenDB(connector), Secrets: []string{at.URL}, Admission: admission}, nil
}

func settingsOf(text string) (*mysqldriver.Config, error) {
	u, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	settings, err := mysqldriver.ParseDSN("/?" + u.RawQuery)
	if err != nil {
		return nil, err
	}
	settings.User = u.User.Username()
	settings.Passwd, _ = u.User.Password()
	settings.Addr = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306"))
	settings.DBName = strings.TrimPrefix(u.Path, "/")
	settings.ClientFoundRows = true // so that a merge counts the rows that it leaves as they were
	settings.Logger = &mysqldriver.NopLogger{}
	if settings.Params == nil {
		settings.Params = map[string]string{}
	}
	// Without these MySQL cuts a value that does not fit, and puts the next number in place of a key that is 0.
	settings.Params["sql_mode"] = "CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')"
	return settings, nil
}

func (engine) Syntax() warehouse.Syntax {
	return warehouse.Syntax{
		Literal:      literal,
		Text:         "CONVERT(%s USING utf8mb4)",
		MD5:          "md5(%s)",
		TextOf:       textOf,
		MayLackMD5:   true,
		Exact:        "CAST(%s AS BINARY)",
		DistinctKeys: sqltext.CountDistinct,
		JSON:         jsonSyntax,
		Begin:        "START TRANSACTION",
		DDLCommits:   true,
	}
}

// textOf gives bytes as they are if they are plain text, and otherwise in hex, since MySQL refuses to convert what is not UTF-8.
func textOf(value string, t manifests.Type) string {
	text := "CONVERT(" + value + " USING utf8mb4)"
	switch {
	case strings.HasPrefix(t.String(), "bit"):
		return "CONVERT(" + value + " + 0 USING utf8mb4)"
	case !isBytes(t):
		return text
	}
	return fmt.Sprintf("CASE WHEN HEX(%s) REGEXP '^([2-7].)*$' THEN %s ELSE CONVERT(CONCAT('0x', HEX(%[1]s)) USING utf8mb4) END",
		value, text)
}

func isBytes(t manifests.Type) bool {
	isMariaDBsAddress := strings.HasPrefix(t.String(), "inet")
	return t.Family == manifests.Binary || t.Family == manifests.Other && !isMariaDBsAddress
}

// literal means the same with and without NO_BACKSLASH_ESCAPES.
func literal(s string) string {
	if strings.Contains(s, `\`) {
		return "_utf8mb4 X'" + hex.EncodeToString([]byte(s)) + "'"
	}
	return sqltext.Literal(s)
}

func (engine) CancelStatement(s warehouse.Session) (string, error) {
	id, err := s.One("SELECT CONNECTION_ID()")
	if err != nil {
		return "", err
	}
	return "KILL " + id[0], nil
}

// The server's numbers for the errors that are told apart within a kind.
const (
	noSuchGrant    = 1141
	columnDenied   = 1143
	noSuchVariable = 1193
)

func numberOf(err error) uint16 {
	if refusal, ok := errors.AsType[*mysqldriver.MySQLError](err); ok {
		return refusal.Number
	}
	return 0
}

func (engine) Classify(err error) warehouse.ErrorKind {
	refusal, ok := errors.AsType[*mysqldriver.MySQLError](err)
	if !ok {
		return warehouse.Unreachable
	}
	switch refusal.Number {
	case 1044, 1142, columnDenied, 1227, 1370:
		return warehouse.Denied
	case 1205, 1213:
		return warehouse.Locked
	case 1021, 1041, 1114:
		return warehouse.OutOfSpace
	case 1265, 1364, 1366, 1526, 3819: // whose SQLSTATE is a general one
		return warehouse.BadValue
	case 1040, 1045, 1049, 1053, 1317, 1927:
		return warehouse.Unreachable
	}
	class := string(refusal.SQLState[:2])
	if class == "22" || class == "23" {
		return warehouse.BadValue
	}
	return warehouse.Refused
}
