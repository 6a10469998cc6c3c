package testbed

import (
	"cmp"
	"context"
	"crypto/md5"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"hash/fnv"
	"io"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/snowflakedb/gosnowflake"
	"modernc.org/sqlite"
)

// sfSchema is Snowflake's catalogue, as views on SQLite's. A table that the role may not see is in hidden.
var sfSchema = strings.ReplaceAll(`
CREATE TABLE hidden (name);
CREATE TABLE retyped (name, col, type, PRIMARY KEY (name, col));
CREATE TABLE view_texts (name PRIMARY KEY, text);
CREATE TABLE policies (name PRIMARY KEY, type, body);
CREATE TABLE tags (name PRIMARY KEY);
CREATE TABLE masked (name, col, policy, PRIMARY KEY (name, col));
CREATE TABLE tagged (name, col, tag, value, PRIMARY KEY (name, col, tag));
CREATE VIEW objects AS
  SELECT name, type, substr(name, 1, instr(name, '.') - 1) AS s, substr(name, instr(name, '.') + 1) AS t FROM sqlite_schema
  WHERE type IN ('table', 'view') AND name GLOB '*.*'
    AND name NOT GLOB 'INFORMATION_SCHEMA.*' AND name NOT GLOB 'ACCOUNT_USAGE.*' AND name NOT IN hidden;
CREATE VIEW cols AS
  SELECT o.name, s, t, c.name AS col, cid, "notnull" OR pk > 0 AS required, dflt_value, pk, coalesce(r.type, c.type) AS type
  FROM objects o JOIN pragma_table_info(o.name) c LEFT JOIN retyped r ON r.name = o.name AND r.col = c.name;
CREATE VIEW ~INFORMATION_SCHEMA.TABLES~ AS
  SELECT 'DB' AS TABLE_CATALOG, s AS TABLE_SCHEMA, t AS TABLE_NAME, iif(type = 'view', 'VIEW', 'BASE TABLE') AS TABLE_TYPE FROM objects;
CREATE VIEW ~INFORMATION_SCHEMA.COLUMNS~ AS
  SELECT 'DB' AS TABLE_CATALOG, s AS TABLE_SCHEMA, t AS TABLE_NAME, col AS COLUMN_NAME, cid + 1 AS ORDINAL_POSITION,
         dflt_value AS COLUMN_DEFAULT, 'NO' AS IS_IDENTITY,
         iif(required, 'NO', 'YES') AS IS_NULLABLE, TYPE_FACT(type, 0) AS DATA_TYPE, TYPE_FACT(type, 1) AS CHARACTER_MAXIMUM_LENGTH,
         TYPE_FACT(type, 2) AS NUMERIC_PRECISION, TYPE_FACT(type, 3) AS NUMERIC_SCALE FROM cols;
CREATE VIEW ~INFORMATION_SCHEMA.VIEWS~ AS
  SELECT s AS TABLE_SCHEMA, t AS TABLE_NAME, text AS VIEW_DEFINITION FROM objects JOIN view_texts USING (name);
CREATE TABLE ~INFORMATION_SCHEMA.FUNCTIONS~
  (FUNCTION_SCHEMA, FUNCTION_NAME, ARGUMENT_SIGNATURE, FUNCTION_LANGUAGE, FUNCTION_DEFINITION);
CREATE TABLE ~INFORMATION_SCHEMA.PROCEDURES~
  (PROCEDURE_SCHEMA, PROCEDURE_NAME, ARGUMENT_SIGNATURE, PROCEDURE_LANGUAGE, PROCEDURE_DEFINITION);
CREATE TABLE ~ACCOUNT_USAGE.ACCESS_HISTORY~ (QUERY_ID, BASE_OBJECTS_ACCESSED);`, "~", "`")

// typeFacts returns what INFORMATION_SCHEMA says of a declared type: its name, length, precision and scale.
func typeFacts(declared string) [4]string {
	separates := func(r rune) bool { return strings.ContainsRune("(), ", r) }
	parts := append(strings.FieldsFunc(strings.ToUpper(declared), separates), "", "", "")
	or := func(i int, fallback string) string { return cmp.Or(parts[i], fallback) }
	switch parts[0] {
	case "", "TEXT", "VARCHAR":
		return [4]string{"TEXT", or(1, "16777216")}
	case "INT", "INTEGER", "SMALLINT", "BIGINT", "NUMBER", "NUMERIC", "DECIMAL":
		return [4]string{"NUMBER", "", or(1, "38"), or(2, "0")}
	case "DOUBLE", "REAL":
		return [4]string{"FLOAT"}
	}
	return [4]string{strings.TrimSuffix(parts[0], "_ONLY")}
}

type hashAgg struct{ sum int64 }

func (h *hashAgg) Step(_ *sqlite.FunctionContext, row []driver.Value) error {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%#v", row)
	h.sum += int64(hash.Sum64())
	return nil
}

func (h *hashAgg) WindowInverse(*sqlite.FunctionContext, []driver.Value) error { return nil }
func (h *hashAgg) WindowValue(*sqlite.FunctionContext) (driver.Value, error)   { return h.sum, nil }
func (h *hashAgg) Final(*sqlite.FunctionContext)                               {}

func registerFunctions() {
	for name, f := range map[string]func([]driver.Value) driver.Value{
		"CURRENT_DATABASE": func([]driver.Value) driver.Value { return "DB" },
		"CURRENT_SCHEMA":   func([]driver.Value) driver.Value { return "PUBLIC" },
		"TO_VARCHAR":       func(a []driver.Value) driver.Value { return fmt.Sprint(a[0]) },
		"MD5":              func(a []driver.Value) driver.Value { return fmt.Sprintf("%x", md5.Sum(fmt.Append(nil, a[0]))) },
		"WHOLE_KEY":        func(a []driver.Value) driver.Value { return fmt.Sprintf("%#v", a) },
		"TO_TIMESTAMP_LTZ": func(a []driver.Value) driver.Value { return a[0] }, // times are kept as seconds
		"ST_ASWKB":         func(a []driver.Value) driver.Value { return a[0] },
		"DATE_PART":        func(a []driver.Value) driver.Value { return a[1] },
		"TYPE_FACT": func(a []driver.Value) driver.Value {
			if fact := typeFacts(a[0].(string))[a[1].(int64)]; fact != "" {
				return fact
			}
			return nil
		},
	} {
		nullIfAnyIs := func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if slices.ContainsFunc(args, func(v driver.Value) bool { return v == nil }) {
				return nil, nil
			}
			return f(args), nil
		}
		sqlite.MustRegisterDeterministicScalarFunction(name, -1, nullIfAnyIs)
	}
	sqlite.MustRegisterDeterministicScalarFunction("STRICT_CAST", 2, strictCast)
	sqlite.MustRegisterFunction("HASH_AGG", &sqlite.FunctionImpl{NArgs: -1, Deterministic: true,
		MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return &hashAgg{}, nil }})
}

// Neither driver's settings may change while it is in use.
func init() {
	registerFunctions()
	gosnowflake.GetLogger().SetOutput(io.Discard)
}

type sfEngine struct{ db *Database }

func newEngine(t testing.TB) *sfEngine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "snowflake.db")
	const settings = "?_pragma=busy_timeout(30000)&_pragma=synchronous(off)&_pragma=legacy_alter_table(on)"
	e := &sfEngine{&Database{DB: connect(t, "sqlite", path+settings)}}
	e.db.Must(t, sfSchema)
	return e
}

type sfSession struct {
	user, role, tag string
	client          net.Conn // that it last came on

	mu   sync.Mutex
	conn *sql.Conn
}

func (e *sfEngine) session(user, role, tag string) (*sfSession, error) {
	conn, err := e.db.Conn(context.Background())
	return &sfSession{user: user, role: role, tag: tag, conn: conn}, err
}

func (s *sfSession) exec(query string, args ...any) error {
	_, err := s.conn.ExecContext(context.Background(), query, args...)
	return err
}

// cell returns the one value of a query, or "".
func (s *sfSession) cell(query string, args ...any) (value string) {
	_ = s.conn.QueryRowContext(context.Background(), query, args...).Scan(&value)
	return value
}

func (s *sfSession) rollBack() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.exec("ROLLBACK")
}

func (s *sfSession) close() {
	s.rollBack()
	_ = s.conn.Close()
}

type sfError struct{ code, message string }

func (e *sfError) Error() string { return e.message }

type loggedQuery struct {
	id, text, user, tag string
	succeeded           bool
}

func (s *sfSession) run(text string, mood Mood, history []loggedQuery) (sfData, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	q := translate(text)
	done := sfData{RowType: []sfColumn{{"status", "text"}}, RowSet: [][]*string{{new("Statement executed successfully.")}}}
	switch q[0] {
	case "SELECT":
		return s.selectRows(q, mood, history)
	case "SHOW":
		return s.rows(`SELECT 'DB' AS database_name, s AS schema_name, t AS table_name, col AS column_name, pk AS key_sequence
			FROM cols WHERE pk > 0 AND s = ?`, unquote(q[len(q)-1]))
	case "BEGIN":
		return done, s.exec("BEGIN IMMEDIATE")
	case "COMMIT", "ROLLBACK":
		_ = s.exec(q[0]) // outside a transaction these do nothing
		return done, nil
	case "MERGE":
		q = q.asInsert()
		fallthrough
	case "INSERT", "UPDATE", "DELETE":
		if err := s.prepareHistory(q, history); err != nil {
			return done, err
		}
		err := s.exec(q.String())
		changed := s.cell("SELECT changes()")
		return sfData{StatementType: 0x3100, RowType: []sfColumn{{"number of rows", "fixed"}}, RowSet: [][]*string{{&changed}}}, err
	}
	_ = s.exec("COMMIT") // as all DDL does
	if err := s.exec("BEGIN IMMEDIATE"); err != nil {
		return done, err
	}
	if err := s.define(q, text, mood); err != nil {
		_ = s.exec("ROLLBACK")
		return done, err
	}
	for _, table := range []string{"retyped", "masked", "tagged"} {
		_ = s.exec("DELETE FROM " + table + " WHERE NOT EXISTS (SELECT 1 FROM pragma_table_info(" + table + ".name) c WHERE c.name = col)")
	}
	return done, s.exec("COMMIT")
}

func (s *sfSession) rows(query string, args ...any) (data sfData, err error) {
	result, err := s.conn.QueryContext(context.Background(), query, args...)
	if err != nil {
		return data, err
	}
	var names []string
	names, data.RowSet, err = Rows(result)
	for _, name := range names {
		data.RowType = append(data.RowType, sfColumn{name, "text"})
	}
	return data, err
}

func (s *sfSession) selectRows(q statement, mood Mood, history []loggedQuery) (sfData, error) {
	for _, view := range mood.Closed {
		if q.at("`ACCOUNT_USAGE."+view+"`") >= 0 {
			return sfData{}, &sfError{"002003", "Object 'SNOWFLAKE.ACCOUNT_USAGE." + view + "' does not exist or not authorized."}
		}
	}
	if mood.NarrowFilters && q.at("`INFORMATION_SCHEMA.COLUMNS`") >= 0 && q.at("TABLE_SCHEMA <>") >= 0 {
		const message = "Information schema query returned too much data. Please repeat query with more selective predicates."
		return sfData{}, &sfError{"090030", message}
	}
	if i := q.at("TABLE ( `INFORMATION_SCHEMA.QUERY_HISTORY`"); i >= 0 {
		q = slices.Replace(q, i, q.closing(i+1)+1, "`ACCOUNT_USAGE.QUERY_HISTORY`")
	}
	if err := s.prepareHistory(q, history); err != nil {
		return sfData{}, err
	}
	return s.rows(s.withMasks(q).String())
}

// prepareHistory fills the history's view for this session alone, since another may hold the database's lock.
func (s *sfSession) prepareHistory(q statement, history []loggedQuery) error {
	const view = "`ACCOUNT_USAGE.QUERY_HISTORY`"
	if q.at(view) < 0 {
		return nil
	}
	err := s.exec("DROP TABLE IF EXISTS temp." + view + "; CREATE TEMP TABLE " + view +
		" (QUERY_ID, QUERY_TEXT, QUERY_TYPE, USER_NAME, QUERY_TAG, EXECUTION_STATUS, START_TIME, DATABASE_NAME, SCHEMA_NAME)")
	for i := 0; i < len(history) && err == nil; i++ {
		h, status := history[i], "FAIL"
		if h.succeeded {
			status = "SUCCESS"
		}
		err = s.exec("INSERT INTO "+view+" VALUES (?, ?, ?, ?, ?, ?, ?, 'DB', 'PUBLIC')",
			h.id, h.text, translate(h.text)[0], h.user, h.tag, status, time.Now().Unix())
	}
	return err
}

// define runs DDL.
func (s *sfSession) define(q statement, text string, mood Mood) error {
	switch {
	case q.at("MASKING POLICY") >= 0, q.at("TAG") >= 0:
		return s.govern(q, mood)
	case q[0] == "REVOKE":
		return s.exec("INSERT INTO hidden VALUES (?)", q.after("ON TABLE"))
	case q.at("CREATE VIEW") == 0:
		if err := s.exec("REPLACE INTO view_texts VALUES (?, ?)", q.after("VIEW"), text); err != nil {
			return err
		}
	case q.at("ADD COLUMN IF NOT EXISTS") >= 0:
		q = q.without("IF NOT EXISTS")
		if s.typeOf(q) != "" {
			return nil
		}
	case q.at("DROP PRIMARY KEY") >= 0:
		return s.dropKey(q.after("TABLE"))
	case q.at("SET DATA TYPE") >= 0:
		return s.retype(q)
	}
	return s.exec(q.String())
}

// dropKey builds the table anew, since SQLite cannot do without a key that it has.
func (s *sfSession) dropKey(table string) error {
	if s.cell("SELECT col FROM cols WHERE name = ? AND pk > 0", table) == "" {
		return &sfError{"002003", "SQL compilation error: the table has no primary key"}
	}
	columns := s.cell("SELECT group_concat('`' || col || '` ' || type) FROM cols WHERE name = ?", table)
	const rebuild = "ALTER TABLE %s RENAME TO keyed; CREATE TABLE %[1]s (%s); INSERT INTO %[1]s SELECT * FROM keyed; DROP TABLE keyed"
	return s.exec(fmt.Sprintf(rebuild, backquote(table), columns))
}

func (s *sfSession) typeOf(q statement) string {
	return s.cell("SELECT type FROM cols WHERE name = ? AND col = ?", q.after("TABLE"), q.after("COLUMN"))
}

// retype allows what Snowflake does: a longer VARCHAR, or another precision at the same scale.
func (s *sfSession) retype(q statement) error {
	declared := q[q.at("SET DATA TYPE")+3:].String()
	from, to := typeFacts(s.typeOf(q)), typeFacts(declared)
	oldLength, _ := strconv.Atoi(from[1])
	length, _ := strconv.Atoi(to[1])
	if from[0] != to[0] || from[3] != to[3] || length < oldLength {
		const message = "SQL compilation error: cannot change column %s from type %s to %s"
		return &sfError{"002108", fmt.Sprintf(message, q.after("COLUMN"), s.typeOf(q), declared)}
	}
	return s.exec("REPLACE INTO retyped VALUES (?, ?, ?)", q.after("TABLE"), q.after("COLUMN"), declared)
}
