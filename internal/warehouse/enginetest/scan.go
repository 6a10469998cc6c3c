package enginetest

import (
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
)

func scanCounts(s subject) {
	s.must("CREATE TABLE t (id int, kind varchar(9))",
		"INSERT INTO t VALUES (1, 'old'), (1, 'new'), (2, 'new'), (NULL, NULL), (NULL, NULL)")
	db := s.connect()
	table := s.find(db, "t")
	id, kind := table.Columns[0].Name, table.Columns[1].Name
	p := s.scan(db, table, rows.Request{Key: []string{id}, Known: map[string][]rows.Hash{kind: {rows.HashOf("old")}}, Samples: true})
	s.want("rows", fmt.Sprint(p.Rows), "5")
	s.want("repeated keys", fmt.Sprint(p.Duplicates.Count, p.Duplicates.Samples), "1 [1]")
	s.want("NULLs", fmt.Sprint(p.Columns[kind].Nulls.Count), "2")
	s.want("new values", fmt.Sprint(p.Columns[kind].Unknown), fmt.Sprint(map[rows.Hash]rows.Tally{rows.HashOf("new"): {Count: 2}}))
}

func testJoinsTable(s subject) {
	s.must("CREATE TABLE t (a int)", "INSERT INTO t VALUES (1), (2), (2), (NULL)",
		"CREATE TABLE allowed (a int)", "INSERT INTO allowed VALUES (1)")
	db := s.connect()
	table, allowed := s.find(db, "t"), s.find(db, "allowed")
	a := table.Columns[0].Name
	test := rows.Test{Kind: "not allowed", Column: a, SQL: func(c rows.Cell) rows.Condition {
		theirs := c.Alias + "." + c.Quote(a)
		return rows.Condition{
			Join:  fmt.Sprintf("LEFT JOIN %s %s ON %s = %s", c.QuoteName(allowed.Name), c.Alias, theirs, c.SQL),
			Fails: theirs + " IS NULL",
		}
	}}
	p := s.scan(db, table, rows.Request{Tests: []rows.Test{test}, Samples: true})
	want := []rows.Failure{{Kind: test.Kind, Tally: rows.Tally{Count: 2, Samples: []string{"2"}}}}
	s.want("failures", fmt.Sprint(p.Columns[a].Failures), fmt.Sprint(want))
}

func textStaysText(s subject) {
	const odd = `it's "odd" ` + "`"
	s.must("CREATE TABLE t ("+s.bed.Dialect.Quote(odd)+" varchar(20))", "INSERT INTO t VALUES ('it''s')")
	db := s.connect()
	strangers := []string{`\`, `' OR ''='`, `\' OR 1=1 -- `}
	absent, err := db.Absent(s.Context(), rows.Parent{Table: s.find(db, "t"), Column: odd}, append(strangers, "it's"))
	s.check(err)
	s.want("absent keys", fmt.Sprint(absent), fmt.Sprint(strangers))
}

func checksumGoesByRows(s subject) {
	s.must("CREATE TABLE t (a varchar(9), b varchar(9))")
	db := s.connect()
	table := s.find(db, "t")
	digestOf := func(values string) string {
		s.must("DELETE FROM t", "INSERT INTO t VALUES "+values)
		return s.scan(db, table, rows.Request{Whole: true}).Digest
	}
	const original = "('x', 'y'), ('z', NULL)"
	digest := digestOf(original)
	s.want("the digest of the rows in another order", digestOf("('z', NULL), ('x', 'y')"), digest)
	for _, other := range []string{
		"('x', 'y'), ('z', '')",
		"('xy', ''), ('z', NULL)",
		"('X', 'y'), ('z', NULL)",
		"('x', NULL), ('z', 'y')",
		original + ", ('q', 'q'), ('q', 'q')",
	} {
		if digestOf(other) == digest {
			s.Errorf("%s has the digest of %s", other, original)
		}
	}
}

func logHasNoValues(s subject) {
	s.must("CREATE TABLE people (name varchar(20))", "INSERT INTO people VALUES ('private-1')")
	var log strings.Builder
	db := s.connectLogging(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	table := s.find(db, "people")
	s.scan(db, table, rows.Request{Where: "name <> 'private-2' AND 1 < 7654321", Key: columnNames(table), Samples: true})
	_, err := db.Absent(s.Context(), rows.Parent{Table: table, Column: table.Columns[0].Name}, []string{`private-3\'`, "private-4"})
	s.check(err)
	logged := strings.ToLower(log.String())
	s.want("statements logged", fmt.Sprint(strings.Count(logged, "took=")), fmt.Sprint(db.Queries()))
	if !strings.Contains(logged, "people") || strings.Contains(logged, "private") || strings.Contains(logged, "7654321") {
		s.Errorf("the log should name the table, and have no value:\n%s", &log)
	}
}

func refusalIsClassified(s subject) {
	driver := s.driver(config.Connection{})
	defer driver.Pool.Close()
	_, err := driver.Pool.ExecContext(s.Context(), "SELECT * FROM no_such_table")
	if kind := driver.Engine.Classify(err); kind == warehouse.Unreachable {
		s.Errorf("%v passes for a lost server", err)
	}
	if kind := driver.Engine.Classify(io.EOF); kind != warehouse.Unreachable {
		s.Errorf("a broken connection passes for error kind %d", kind)
	}
}
