package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// An AppendLog is the table feedgate_appends, which stands beside each target and records the loads that it has had.
type AppendLog struct {
	Table manifests.Table // as it was found; only its name, if it was not

	exists  bool
	claims  *claims // nil where a lock settles a race
	dialect manifests.Dialect
	syntax  LoadSyntax
	literal func(string) string
}

// LogBeside names a target's [AppendLog].
func LogBeside(target manifests.Name) manifests.Name {
	target.Table = "feedgate_appends"
	return target
}

func (s loadSession) logOf(target manifests.Name, c Catalog) AppendLog {
	name := LogBeside(target)
	table, exists := c.find(name)
	if !exists {
		table.Name = name
	}
	log := AppendLog{Table: table, exists: exists, dialect: s.Dialect, syntax: s.syntax, literal: s.db.syntax.Literal}
	if s.syntax.ClaimByMerge {
		log.claims = claimsOf(target, c)
	}
	return log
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

func (l AppendLog) lacksClaims() bool { return l.claims != nil && !l.claims.exists }
func (l AppendLog) isReady() bool     { return l.isCurrent() && !l.lacksClaims() }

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

// preparation returns the statements that make all ready for a record.
func (l AppendLog) preparation(s Session) ([]string, error) {
	statements, err := l.bringUpToDate(s)
	if l.lacksClaims() {
		statements = append(statements, l.createClaims())
	}
	return statements, err
}

func (l AppendLog) bringUpToDate(s Session) ([]string, error) {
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
// It returns the feed's last turn, which it reads in the same statement so that neither is staler than the other.
func (l AppendLog) eachRecord(s Session, job Append, f func(loadRecord)) (turn int64, err error) {
	fields := l.quoted("load_id") + ", '', '', '', 0, 0"
	order := l.quoted("loaded_at")
	if l.hasRecordFields() {
		fields = l.quoted(recordFields...)
		order = "coalesce(" + l.quoted("seq") + ", 0), " + order
	}
	query := fmt.Sprintf("SELECT turn, %s FROM (%s) claim LEFT JOIN %s ON %s ORDER BY %s",
		fields, l.lastTurn(job.Feed), l.QuotedName(), l.equals("target", job.Target.Table), order)
	switch {
	case l.exists:
	case l.claims == nil || l.lacksClaims():
		return 0, nil
	default:
		query = "SELECT turn, NULL FROM (" + l.lastTurn(job.Feed) + ") claim"
	}
	err = s.Each(query, func(r Row) {
		turn = number(r[0])
		if r[1] != "" { // there is none, or it is the row that format 1 kept as a lock
			f(loadRecord{id: r[1], feed: r[2], digest: r[3], keptDigest: r[4], seq: number(r[5]), rows: number(r[6])})
		}
	})
	return turn, err
}

// deleteStatement removes a target's records that meet a condition, but none that was written after lastSeq.
func (l AppendLog) deleteStatement(target manifests.Name, lastSeq int64, condition string) string {
	old := fmt.Sprintf("coalesce(%s, 0) <= %d", l.quoted("seq"), lastSeq)
	return "DELETE FROM " + l.QuotedName() + " WHERE " + sqltext.AllOf(l.equals("target", target.Table), old, condition)
}

func (l AppendLog) insertStatement(target manifests.Name, r loadRecord) string {
	values := sqltext.ListOf([]string{target.Table, r.id, r.feed, r.digest, r.keptDigest}, l.literal)
	return fmt.Sprintf("INSERT INTO %s (%s, %s, %s) VALUES (%s, %d, %d, CURRENT_TIMESTAMP)",
		l.QuotedName(), l.quoted("target"), l.quoted(recordFields...), l.quoted("loaded_at"), values, r.seq, r.rows)
}
