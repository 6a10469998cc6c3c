package warehouse

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// An AppendLog is the table feedgate_appends, which stands beside each target and records the loads that it has had.
type AppendLog struct {
	Table manifests.Table // as it was found; only its name, if it was not

	exists  bool
	dialect manifests.Dialect
	syntax  LoadSyntax
	literal func(string) string
}

func (s loadSession) logOf(target manifests.Name, c Catalog) AppendLog {
	name := target
	name.Table = "feedgate_appends"
	table, exists := c.find(name)
	if !exists {
		table.Name = name
	}
	return AppendLog{Table: table, exists: exists, dialect: s.Dialect, syntax: s.syntax, literal: s.db.syntax.Literal}
}

// A loadRecord is one row of the log. Those of format 1 have only an id.
type loadRecord struct {
	id, feed           string
	digest, keptDigest string
	seq                int64 // counts the loads into the target
	rows               int64
}

var (
	logKey       = []string{"target", "feed", "load_id"}
	recordFields = []string{"load_id", "feed", "digest", "kept_digest", "seq", "row_count"}
)

// QuotedName is the table's name in SQL.
func (l AppendLog) QuotedName() string { return l.dialect.QuoteName(l.Table.Name) }

func (l AppendLog) quoted(columns ...string) string { return sqltext.ListOf(columns, l.dialect.Quote) }

// isCurrent reports whether it has all of today's columns, and no longer has format 1's key.
func (l AppendLog) isCurrent() bool { return l.hasRecordFields() && len(l.Table.PrimaryKey) != 2 }

func (l AppendLog) hasRecordFields() bool {
	return !slices.ContainsFunc(recordFields, func(name string) bool { return l.Table.Find(name) < 0 })
}

// AddedColumns declares what format 1 did not have. The feed has a default, so that an older gate can still write here.
func (l AppendLog) AddedColumns() []string {
	feed := l.quoted("feed") + " " + l.syntax.IDType
	if !l.syntax.ClaimByMerge {
		feed += " NOT NULL DEFAULT ''"
	}
	return []string{
		feed,
		l.quoted("digest") + " varchar(64)",
		l.quoted("kept_digest") + " varchar(64)",
		l.quoted("seq") + " bigint",
		l.quoted("row_count") + " bigint",
	}
}

// CreateStatement makes the table as it is today.
func (l AppendLog) CreateStatement() string {
	columns := append([]string{
		l.quoted("target") + " " + l.syntax.IDType + " NOT NULL",
		l.quoted("load_id") + " " + l.syntax.IDType + " NOT NULL",
		l.quoted("loaded_at") + " " + l.syntax.TimestampType,
	}, l.AddedColumns()...)
	if !l.syntax.ClaimByMerge {
		columns = append(columns, "PRIMARY KEY ("+l.quoted(logKey...)+")")
	}
	return "CREATE TABLE IF NOT EXISTS " + l.QuotedName() + " (" + sqltext.List(columns) + ")" + l.syntax.TableOptions
}

// AlterStatement is the upgrade from format 1 in one statement, given the clause that drops the old key.
func (l AppendLog) AlterStatement(dropKey string) string {
	changes := sqltext.Map(l.AddedColumns(), func(column string) string { return "ADD COLUMN " + column })
	changes = append(changes, dropKey, "ADD PRIMARY KEY ("+l.quoted(logKey...)+")")
	return "ALTER TABLE " + l.QuotedName() + " " + sqltext.List(changes)
}

// preparation returns the statements that make the table ready for a record.
func (l AppendLog) preparation(s Session) ([]string, error) {
	switch {
	case !l.exists:
		return []string{l.CreateStatement()}, nil
	case l.isCurrent():
		return nil, nil
	}
	upgrader, ok := s.db.engine.(Format1Upgrader)
	if !ok {
		return nil, s.Problem("%s is not the gate's table of loads", l.Table.Name).Try("rename it, and run again")
	}
	return upgrader.UpgradeLog(s, l)
}

func (l AppendLog) equals(column, value string) string {
	return l.quoted(column) + " = " + l.literal(value)
}

// eachRecord calls f with the loads into a target, oldest first, whichever layout the table has.
func (l AppendLog) eachRecord(s Session, target manifests.Name, f func(loadRecord)) error {
	if !l.exists {
		return nil
	}
	fields := l.quoted("load_id") + ", '', '', '', 0, 0"
	order := l.quoted("loaded_at")
	if l.hasRecordFields() {
		fields = l.quoted(recordFields...)
		order = "coalesce(" + l.quoted("seq") + ", 0), " + order
	}
	query := fmt.Sprintf("SELECT %s FROM %s WHERE %s ORDER BY %s", fields, l.QuotedName(), l.equals("target", target.Table), order)
	return s.Each(query, func(r Row) {
		if r[0] != "" { // where there are no locks, format 1 kept a row with no id as one
			f(loadRecord{id: r[0], feed: r[1], digest: r[2], keptDigest: r[3], seq: number(r[4]), rows: number(r[5])})
		}
	})
}

// deleteStatement removes a target's records that meet a condition, but none that was written after lastSeq.
func (l AppendLog) deleteStatement(target manifests.Name, lastSeq int64, condition string) string {
	old := fmt.Sprintf("coalesce(%s, 0) <= %d", l.quoted("seq"), lastSeq)
	return "DELETE FROM " + l.QuotedName() + " WHERE " + sqltext.AllOf(l.equals("target", target.Table), old, condition)
}

// insertStatement writes a record. Where no lock guards it, it writes nothing if the feed has had a load since this one was numbered.
func (l AppendLog) insertStatement(target manifests.Name, r loadRecord) string {
	seq := strconv.FormatInt(r.seq, 10)
	values := sqltext.ListOf([]string{target.Table, r.id, r.feed, r.digest, r.keptDigest}, l.literal)
	insertion := fmt.Sprintf("(%s, %s, %s) VALUES (%s, %s, %d, CURRENT_TIMESTAMP)",
		l.quoted("target"), l.quoted(recordFields...), l.quoted("loaded_at"), values, seq, r.rows)
	if !l.syntax.ClaimByMerge {
		return "INSERT INTO " + l.QuotedName() + " " + insertion
	}
	laterLoad := sqltext.AllOf(l.equals("target", target.Table), l.equals("feed", r.feed), l.quoted("seq")+" >= "+seq)
	return "MERGE INTO " + l.QuotedName() + " USING (SELECT 1 AS one) n ON " + laterLoad + " WHEN NOT MATCHED THEN INSERT " + insertion
}
