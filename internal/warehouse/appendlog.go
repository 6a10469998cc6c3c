package warehouse

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/feedgate/feedgate/manifests"
)

// An appendLog is the table feedgate_appends, which stands beside each target and records the loads that it has had.
type appendLog struct {
	session
	table  manifests.Table
	exists bool
}

func (s session) logOf(target manifests.Name, c Catalog) appendLog {
	name := target
	name.Table = "feedgate_appends"
	table, exists := c.find(name)
	if !exists {
		table.Name = name
	}
	return appendLog{s, table, exists}
}

// A record is one load. Those of format 1 have only an id.
type record struct {
	id, feed     string
	digest, kept string
	seq          int64 // counts the loads into the target
	rows         int64
}

var (
	logKey       = []string{"target", "feed", "load_id"}
	recordFields = []string{"load_id", "feed", "digest", "kept_digest", "seq", "row_count"}
)

func (l appendLog) name() string { return l.Dialect.QuoteName(l.table.Name) }

func (l appendLog) quoted(columns ...string) string { return list(mapped(columns, l.Dialect.Quote)) }

// isCurrent reports whether it has all of today's columns, and no longer has format 1's key.
func (l appendLog) isCurrent() bool { return l.hasRecordFields() && len(l.table.PrimaryKey) != 2 }

func (l appendLog) hasRecordFields() bool {
	return !slices.ContainsFunc(recordFields, func(name string) bool { return l.table.Find(name) < 0 })
}

// laterColumns declares what format 1 did not have. The feed has a default, so that an older gate can still write here.
func (l appendLog) laterColumns() []string {
	q, feed := l.quoted, l.quoted("feed")+" "+l.exactText
	if !l.unguarded {
		feed += " NOT NULL DEFAULT ''"
	}
	return []string{feed, q("digest") + " varchar(64)", q("kept_digest") + " varchar(64)", q("seq") + " bigint", q("row_count") + " bigint"}
}

func (l appendLog) create() string {
	columns := append([]string{
		l.quoted("target") + " " + l.exactText + " NOT NULL",
		l.quoted("load_id") + " " + l.exactText + " NOT NULL",
		l.quoted("loaded_at") + " " + l.timestamp,
	}, l.laterColumns()...)
	if !l.unguarded {
		columns = append(columns, "PRIMARY KEY ("+l.quoted(logKey...)+")")
	}
	return "CREATE TABLE IF NOT EXISTS " + l.name() + " (" + list(columns) + ")" + l.tableOptions
}

// preparation returns the statements that make the table ready for a record.
func (l appendLog) preparation() ([]string, error) {
	switch {
	case !l.exists:
		return []string{l.create()}, nil
	case !l.isCurrent():
		return l.engine.upgradeLog(l.session, l)
	}
	return nil, nil
}

// alterInPlace is the upgrade as one statement, for the engines that can change a key.
func (l appendLog) alterInPlace(dropKey string) string {
	changes := mapped(l.laterColumns(), func(column string) string { return "ADD COLUMN " + column })
	return "ALTER TABLE " + l.name() + " " + list(append(changes, dropKey, "ADD PRIMARY KEY ("+l.quoted(logKey...)+")"))
}

func (l appendLog) is(column, value string) string {
	return l.quoted(column) + " = " + l.literal(value)
}

// eachRecord calls f with the loads into a target, oldest first, whichever layout the table has.
func (l appendLog) eachRecord(target manifests.Name, f func(record)) error {
	if !l.exists {
		return nil
	}
	fields, order := l.quoted("load_id")+", '', '', '', 0, 0", l.quoted("loaded_at")
	if l.hasRecordFields() {
		fields, order = l.quoted(recordFields...), "coalesce("+l.quoted("seq")+", 0), "+order
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s", fields, l.name(), l.is("target", target.Table), order)
	return l.each(query, func(r row) {
		if r[0] != "" { // format 1 kept a row with no id on Snowflake, as a lock
			f(record{r[0], r[1], r[2], r[3], number(r[4]), number(r[5])})
		}
	})
}

// forget deletes a target's records that meet a condition, but none that was written after the one numbered seen.
func (l appendLog) forget(target manifests.Name, seen int64, condition string) string {
	old := fmt.Sprintf("coalesce(%s, 0) <= %d", l.quoted("seq"), seen)
	return "DELETE FROM " + l.name() + " WHERE " + allOf(l.is("target", target.Table), old, condition)
}

// claim writes a record. Where no lock guards it, it writes nothing if the feed has had a load since this one was numbered.
func (l appendLog) claim(target manifests.Name, r record) string {
	seq := strconv.FormatInt(r.seq, 10)
	values := mapped([]string{target.Table, r.id, r.feed, r.digest, r.kept}, l.literal)
	insertion := fmt.Sprintf("(%s, %s, %s) VALUES (%s, %s, %d, CURRENT_TIMESTAMP)",
		l.quoted("target"), l.quoted(recordFields...), l.quoted("loaded_at"), list(values), seq, r.rows)
	if !l.unguarded {
		return "INSERT INTO " + l.name() + " " + insertion
	}
	rival := allOf(l.is("target", target.Table), l.is("feed", r.feed), l.quoted("seq")+" >= "+seq)
	return "MERGE INTO " + l.name() + " USING (SELECT 1 AS one) n ON " + rival + " WHEN NOT MATCHED THEN INSERT " + insertion
}
