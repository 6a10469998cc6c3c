package warehouse

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// checksum uses SHA2, since MySQL 9.6 has no MD5.
func (mysql) checksum(s session, _ manifests.Name, columns []manifests.Column) (string, error) {
	cells := mapped(columns, func(c manifests.Column) string {
		cell := "s." + s.Dialect.Quote(c.Name)
		switch t := c.Type; t.Family {
		case manifests.Float: // as a float it would be cut to six digits
			cell += " + 0e0"
		case manifests.Timestamp:
			if t.Zoned {
				cell = "UNIX_TIMESTAMP(" + cell + ")"
			}
		case manifests.Text, manifests.Binary, manifests.JSON, manifests.Other:
			if t.Size == 0 || t.Size > 1<<16-1 { // a row's text must stay within max_allowed_packet
				cell = "SHA2(" + cast(cell, "BINARY") + ", 256)"
			}
		}
		return "coalesce(hex(" + cast(cell, "BINARY") + "), '-')"
	})
	return "sum(CAST(conv(left(SHA2(concat_ws(',', " + list(cells) + "), 256), 15), 16, 10) AS UNSIGNED))", nil
}

func (mysql) stored(value string, in manifests.Type) string {
	switch in.Family {
	case manifests.Text, manifests.Enum:
		if charset, _, _ := strings.Cut(in.Collation, "_"); charset != "" {
			return "CONVERT(" + value + " USING " + charset + ") COLLATE " + in.Collation
		}
	case manifests.Integer, manifests.Boolean:
		return cast(value, map[bool]string{true: "UNSIGNED", false: "SIGNED"}[in.Unsigned])
	case manifests.Decimal:
		return cast(value, fmt.Sprintf("DECIMAL(%d,%d)", in.Size, in.Scale))
	case manifests.Float:
		return cast(value, map[int]string{32: "FLOAT", 64: "DOUBLE"}[in.Size])
	case manifests.Date:
		return cast(value, "DATE")
	case manifests.Timestamp:
		return cast(value, fmt.Sprintf("DATETIME(%d)", in.Size))
	case manifests.Time:
		return cast(value, fmt.Sprintf("TIME(%d)", in.Size))
	}
	return value
}

func utf8Bytes(value string) string { return cast("CONVERT("+value+" USING utf8mb4)", "BINARY") }

// conversions spells out what each type takes, since MySQL's casts cut and round without complaint.
func (e mysql) conversions(value string, from, to manifests.Type) []conversion {
	sameLetters := to.Family != manifests.Text || to.Collation == from.Collation || isUTF8(to) && isUTF8(from)
	if holds(to, from) && sameLetters && (!isYear(to) || isYear(from)) {
		return []conversion{{value, zeroDate(value, to)}}
	}
	if changesMeaning(from, to) {
		return []conversion{{value, always}}
	}
	stored := e.stored(value, to)
	lost := "NOT coalesce(" + allOf(e.equal(stored, value, from, to), e.inRange(stored, value, to)) + ", 0)"
	if isMoment(to) {
		lost += " OR " + zeroDate(value, to)
	}
	return []conversion{{stored, lost}}
}

// zeroDate is the condition that a date has a zero which the server's mode refuses, though a loader in another mode has staged it.
func zeroDate(value string, to manifests.Type) string {
	if !isMoment(to) {
		return ""
	}
	text := cast(value, "CHAR")
	return fmt.Sprintf("@@sql_mode LIKE '%%NO_ZERO_DATE%%' AND %s LIKE '0000-00-00%%' OR "+
		"@@sql_mode LIKE '%%NO_ZERO_IN_DATE%%' AND %[1]s LIKE '%%-00%%' AND %[1]s NOT LIKE '0000-00-00%%'", text)
}

func isYear(t manifests.Type) bool { return strings.HasPrefix(t.String(), "year") }
func isUTF8(t manifests.Type) bool { return strings.HasPrefix(t.Collation, "utf8mb4") }

// equal is the condition that the stored value can be turned back into the one that arrived.
func (e mysql) equal(stored, value string, from, to manifests.Type) string {
	counts := func(t manifests.Type) bool {
		return t.Family == manifests.Integer || t.Family == manifests.Boolean || t.Family == manifests.Decimal || t.Family == manifests.Float
	}
	switch {
	case counts(from) && (counts(to) || to.Family == manifests.Text):
		return allOf(e.stored(stored, from)+" = "+value, "sign("+stored+") = sign("+value+")")
	case spellsFraction(from, to):
		trimmed := "IF(%s LIKE '%%.%%', TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM %[1]s)), %[1]s)"
		return fmt.Sprintf(trimmed, utf8Bytes(stored)) + " = " + fmt.Sprintf(trimmed, utf8Bytes(value))
	case isMoment(from) && isMoment(to), from.Family == manifests.Time && to.Family == manifests.Time, from.Family == manifests.Binary:
		return stored + " = " + value
	}
	return utf8Bytes(stored) + " = " + utf8Bytes(value)
}

// inRange is the condition that the column takes the stored value whole.
func (mysql) inRange(stored, value string, to manifests.Type) string {
	spelling := to.String()
	switch to.Family {
	case manifests.Integer, manifests.Boolean:
		if isYear(to) {
			return stored + " BETWEEN 1901 AND 2155"
		}
		limit := new(big.Int).Lsh(big.NewInt(1), uint(cmp.Or(to.Size, 8)))
		if to.Unsigned {
			return fmt.Sprintf("%s < %d", stored, limit)
		}
		return fmt.Sprintf("%s >= -%d AND %[1]s < %[2]d", stored, limit.Rsh(limit, 1))
	case manifests.Decimal, manifests.Float:
		if to.Unsigned {
			return stored + " >= 0"
		}
	case manifests.Text, manifests.Binary:
		return mysqlLength(stored, to)
	case manifests.Enum:
		return utf8Bytes(value) + " IN " + spelling[strings.Index(spelling, "("):strings.LastIndex(spelling, ")")+1]
	case manifests.Timestamp:
		if to.Zoned {
			return fmt.Sprintf("UNIX_TIMESTAMP(%s) BETWEEN 1 AND %d", stored, math.MaxInt32)
		}
	case manifests.JSON:
		return "json_valid(" + value + ")"
	case manifests.UUID, manifests.Other:
		return "1 = 0"
	}
	return ""
}

func mysqlLength(stored string, to manifests.Type) string {
	switch spelling := to.String(); {
	case to.Size == 0:
		return ""
	case strings.HasPrefix(spelling, "binary"): // which would be padded
		return fmt.Sprintf("length(%s) = %d", stored, to.Size)
	case strings.HasPrefix(spelling, "char"): // which would be trimmed
		return fmt.Sprintf("char_length(%s) <= %d AND char_length(%[1]s) = char_length(rtrim(%[1]s))", stored, to.Size)
	case strings.HasPrefix(spelling, "varchar"):
		return fmt.Sprintf("char_length(%s) <= %d", stored, to.Size)
	}
	return fmt.Sprintf("length(%s) <= %d", stored, to.Size)
}

// retyping restates the column from the table's own DDL, since MODIFY forgets whatever it is not told.
func (e mysql) retyping(s session, table manifests.Name, column manifests.Column, to manifests.Type) (r retyping, err error) {
	ddl, err := s.one("SHOW CREATE TABLE " + s.Dialect.QuoteName(table))
	if err != nil {
		return r, err
	}
	from, name := column.Type, s.Dialect.Quote(column.Name)
	from.Collation, to.Collation = "", ""
	statement := "ALTER TABLE " + s.Dialect.QuoteName(table) + " MODIFY COLUMN " + name + " " + to.String()
	for line := range strings.Lines(ddl[1]) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), name+" "+from.String()); ok && compareValues(from, to) == manifests.Widened {
			r.inPlace, statement = true, statement+strings.TrimSuffix(rest, ",")
		}
	}
	r.statements = []string{statement}
	// An index takes at most 3,072 bytes of a column, at up to four to a character.
	outgrowsKeys := (to.Family == manifests.Text || to.Family == manifests.Binary) && (to.Size == 0 || to.Size > 768 || strings.Contains(to.String(), "text"))
	err = s.each(fmt.Sprintf(`
		SELECT concat('foreign key ', constraint_name) FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL
		  AND (table_schema = %[1]s AND table_name = %[2]s AND column_name = %[3]s
		    OR referenced_table_schema = %[1]s AND referenced_table_name = %[2]s AND referenced_column_name = %[3]s)
		UNION SELECT concat('index ', index_name) FROM information_schema.statistics
		WHERE %[4]t AND table_schema = %[1]s AND table_name = %[2]s AND column_name = %[3]s AND sub_part IS NULL AND index_type = 'BTREE'
		UNION SELECT 'the partition key' FROM information_schema.partitions
		WHERE %[5]t AND table_schema = %[1]s AND table_name = %[2]s AND locate(%[3]s, partition_expression) > 0`,
		s.literal(table.Schema), s.literal(table.Table), s.literal(column.Name), outgrowsKeys, outgrowsKeys || from.Family != to.Family),
		func(found row) { r.inTheWay = append(r.inTheWay, found[0]) })
	return r, err
}

// limitWaits also has the insert lock the stage's rows as it reads them, so that it sees the same ones twice.
func (mysql) limitWaits(s session) error {
	if _, err := s.exec(fmt.Sprintf("SET SESSION lock_wait_timeout = %.0f", max(1, math.Ceil(s.lockTimeout.Seconds())))); err != nil {
		return err
	}
	_, err := s.exec("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ")
	return err
}

// takeTurn names the lock as format 1 did, so that an older gate takes turns too.
func (mysql) takeTurn(s session, table manifests.Name) error {
	r, err := s.one(fmt.Sprintf("SELECT GET_LOCK('%s', %d)", rows.HashOf(table.String()), int(s.queryTimeout.Seconds())+1))
	if err == nil && !isTrue(r[0]) {
		err = errors.New("another append holds the table's lock")
	}
	return err
}

func (mysql) endTurn(s session) error {
	_, err := s.exec("DO RELEASE_ALL_LOCKS()")
	return err
}

func (mysql) upgradeLog(_ session, log appendLog) ([]string, error) {
	return []string{log.alterInPlace("DROP PRIMARY KEY") + "," + log.tableOptions}, nil
}
