package warehouse

import (
	"crypto/sha256"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"strings"

	sqlitedriver "modernc.org/sqlite"

	"github.com/feedgate/feedgate/manifests"
)

// A hashSum is the aggregate feedgate_checksum. Unlike sum(), it may overflow.
type hashSum uint64

func (h *hashSum) Step(_ *sqlitedriver.FunctionContext, args []driver.Value) error {
	row, _ := args[0].(string)
	hash := sha256.Sum256([]byte(row))
	*h += hashSum(binary.BigEndian.Uint64(hash[:]))
	return nil
}

func (h *hashSum) WindowValue(*sqlitedriver.FunctionContext) (driver.Value, error) {
	return int64(*h), nil
}
func (h *hashSum) WindowInverse(*sqlitedriver.FunctionContext, []driver.Value) error { return nil }
func (h *hashSum) Final(*sqlitedriver.FunctionContext)                               {}

// checksum writes text in hex, since quote() stops at a zero byte.
func (sqlite) checksum(s session, _ manifests.Name, columns []manifests.Column) (string, error) {
	cells := mapped(columns, func(c manifests.Column) string {
		return fmt.Sprintf("iif(typeof(s.%s) = 'text', 't' || hex(s.%[1]s), quote(s.%[1]s))", s.Dialect.Quote(c.Name))
	})
	return "feedgate_checksum(" + sqliteRow(cells) + ")", nil
}

// affinity is what SQLite turns a value into when it can, going by the words in the column's type.
func affinity(t manifests.Type) string {
	has := func(part string) bool { return strings.Contains(t.String(), part) }
	switch {
	case has("int"):
		return "INTEGER"
	case has("char"), has("clob"), has("text"):
		return "TEXT"
	case has("blob"), t.String() == "", t.String() == "any":
		return "ANY"
	case has("real"), has("floa"), has("doub"):
		return "REAL"
	}
	return "NUMERIC"
}

// stored relies on this: to compare text with a cast is to convert it as a column would.
func (sqlite) stored(value string, in manifests.Type) string {
	switch affinity(in) {
	case "TEXT":
		return fmt.Sprintf("iif(typeof(%s) = 'blob', %[1]s, CAST(%[1]s AS TEXT))", value)
	case "REAL":
		return fmt.Sprintf("iif(%s = CAST(%[1]s AS NUMERIC), CAST(%[1]s AS REAL), %[1]s)", value)
	case "ANY":
		return value
	}
	return fmt.Sprintf("iif(%s = CAST(%[1]s AS INTEGER), CAST(%[1]s AS INTEGER), iif(%[1]s = CAST(%[1]s AS NUMERIC), CAST(%[1]s AS NUMERIC), %[1]s))", value)
}

// conversions looks for what another affinity would alter, such as the text 007 in a column of integers.
func (e sqlite) conversions(value string, from, to manifests.Type) []conversion {
	if affinity(from) == affinity(to) || affinity(to) == "ANY" {
		return []conversion{{value: value}}
	}
	stored := e.stored(value, to)
	lost := fmt.Sprintf("CASE typeof(%s) WHEN 'text' THEN %s <> %s WHEN 'integer' THEN CAST(%s AS INTEGER) <> %[1]s WHEN 'real' THEN CAST(%[4]s AS REAL) <> %[1]s END",
		value, unpadded(cast(stored, "TEXT")), unpadded(value), stored)
	return []conversion{{value, lost}}
}

func (sqlite) retyping(s session, table manifests.Name, column manifests.Column, to manifests.Type) (retyping, error) {
	return s.replacing(table, column.Name, to), nil
}

func (sqlite) limitWaits(s session) error {
	_, err := s.one(fmt.Sprintf("PRAGMA busy_timeout = %d", s.lockTimeout.Milliseconds()))
	return err
}

func (sqlite) takeTurn(session, manifests.Name) error { return nil } // the transaction is the lock
func (sqlite) endTurn(session) error                  { return nil }

// upgradeLog builds the table anew, since SQLite cannot change a key.
func (sqlite) upgradeLog(_ session, log appendLog) ([]string, error) {
	columns := log.quoted("target", "load_id", "loaded_at")
	return []string{
		"CREATE TEMP TABLE feedgate_upgrade AS SELECT " + columns + " FROM " + log.name(),
		"DROP TABLE " + log.name(),
		log.create(),
		"INSERT INTO " + log.name() + " (" + columns + ") SELECT * FROM feedgate_upgrade",
		"DROP TABLE feedgate_upgrade",
	}, nil
}
