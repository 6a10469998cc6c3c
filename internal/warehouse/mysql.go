package warehouse

import (
	"cmp"
	"database/sql"
	"encoding/hex"
	"errors"
	"net"
	"net/url"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"

	"github.com/feedgate/feedgate/manifests"
)

type mysql struct{}

func openMySQL(text string) (*sql.DB, error) {
	bad := errBadURL("mysql://user:password@host:3306/database")
	u, err := url.Parse(text)
	if err != nil {
		return nil, bad
	}
	config, err := mysqldriver.ParseDSN("/?" + u.RawQuery)
	if err != nil {
		return nil, bad
	}
	config.User, config.DBName = u.User.Username(), strings.TrimPrefix(u.Path, "/")
	config.Passwd, _ = u.User.Password()
	config.Addr, config.Logger = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306")), &mysqldriver.NopLogger{}
	if config.Params == nil {
		config.Params = map[string]string{}
	}
	// Without these MySQL cuts a value that does not fit, and puts the next number in place of a key that is 0.
	config.Params["sql_mode"] = "CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')"
	connector, err := mysqldriver.NewConnector(config)
	if err != nil {
		return nil, bad
	}
	return sql.OpenDB(connector), nil
}

const notMySQLsOwn = ` NOT IN ('mysql', 'information_schema', 'performance_schema', 'sys')`

// mysqlCatalog sorts by bytes, since information_schema takes the tables t and T for one.
// It joins nothing, for that is very slow there. The last column is the current database.
const mysqlCatalog = `
SELECT '', table_schema, table_name, 0, column_name,
       CONCAT(column_type, COALESCE(CONCAT(' collate ', collation_name), '')), is_nullable = 'NO',
       COALESCE(column_default, 'NULL') <> 'NULL' OR extra LIKE '%auto_increment%' OR extra LIKE '%GENERATED%',
       column_key = 'PRI', generation_expression,
       ordinal_position AS place, DATABASE(), CAST(table_schema AS BINARY) AS s, CAST(table_name AS BINARY) AS t
FROM information_schema.columns WHERE table_schema` + notMySQLsOwn + `
UNION ALL
SELECT '', table_schema, table_name, 1, '', '', 0, 0, 0, '', 100000, DATABASE(), CAST(table_schema AS BINARY), CAST(table_name AS BINARY)
FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema` + notMySQLsOwn + `
ORDER BY s, t, place`

func (mysql) catalog(s session, _ []manifests.Name) (Catalog, error) {
	b := newBuilder(manifests.MySQL)
	err := s.each(mysqlCatalog, func(r row) {
		if current := r[atGenerated+2]; b.SearchPath == nil && current != "" {
			b.SearchPath = []string{manifests.NameOf(current).Quoted(manifests.MySQL)}
		}
		if n := len(b.Tables) - 1; !isTrue(r[atIsView]) {
			b.add(r)
		} else if n >= 0 && b.Tables[n].Name == manifests.NameOf(r[atSchema], r[atTable]) { // a broken view has no columns
			b.Tables[n].View = true
		}
	})
	return b.finish(), err
}

func (mysql) definitions(s session, _ Catalog) (all []manifests.Definition, err error) {
	err = s.each(`SELECT table_schema, table_name, 'VIEW', view_definition FROM information_schema.views WHERE table_schema`+notMySQLsOwn+`
		UNION ALL
		SELECT routine_schema, routine_name, routine_type, routine_definition FROM information_schema.routines WHERE routine_schema`+notMySQLsOwn+`
		ORDER BY 1, 2`, func(r row) {
		name := manifests.NameOf(r[0], r[1])
		head := "CREATE " + r[2] + " " + manifests.MySQL.QuoteName(name)
		switch {
		case r[2] != "VIEW":
			all = append(all, manifests.Definition{Name: name, SQL: head + "() " + r[3]})
		case r[3] == "":
			all = append(all, manifests.Definition{Name: name})
		default:
			all = append(all, manifests.Definition{Name: name, SQL: head + " AS " + r[3]})
		}
	})
	return all, err
}

func (mysql) syntax() syntax {
	return syntax{
		literal: func(s string) string {
			if strings.Contains(s, `\`) { // the same with and without NO_BACKSLASH_ESCAPES
				return "_utf8mb4 X'" + hex.EncodeToString([]byte(s)) + "'"
			}
			return standardLiteral(s)
		},
		text: "CONVERT(%s USING utf8mb4)",
		hash: "md5(%s)",
		format1Sum: func(columns []string) string {
			cells := mapped(columns, func(c string) string { return "quote(CAST(" + c + " AS BINARY))" })
			return "sum(CAST(conv(left(md5(concat_ws(',', " + list(cells) + ")), 15), 16, 10) AS UNSIGNED))"
		},
		distinctKeys: countDistinct,
		collate:      manifests.MySQL.Quote,
		timestamp:    "datetime(6)",
		anyText:      "longtext",
		exactText:    "varbinary(1020)",
		begin:        "START TRANSACTION",
		ddlCommits:   true,
		addColumn:    "ADD COLUMN",
		tableOptions: " ENGINE=InnoDB",
	}
}

func (mysql) cancellation(s session) (string, error) {
	r, err := s.one("SELECT CONNECTION_ID()")
	if err != nil {
		return "", err
	}
	return "KILL " + r[0], nil
}

func (mysql) fault(err error) fault {
	refusal, ok := errors.AsType[*mysqldriver.MySQLError](err)
	if !ok {
		return unreachable
	}
	switch refusal.Number {
	case 1142, 1143, 1227, 1370:
		return denied
	case 1205, 1213:
		return locked
	case 1021, 1041, 1114:
		return full
	case 1265, 1364, 1366, 1526, 3819: // whose SQLSTATE is a general one
		return badValue
	case 1040, 1044, 1045, 1049, 1053, 1317, 1927:
		return unreachable
	}
	if class := string(refusal.SQLState[:2]); class == "22" || class == "23" {
		return badValue
	}
	return refused
}
