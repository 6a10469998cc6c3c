package querylog

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/testbed"
)

func digestOf(t *testing.T, dialectName, log string) []Statement {
	t.Helper()
	d := NewDigest(dialect.Of(dialectName), Filter{})
	if err := Read("log", strings.NewReader(log), d.Add); err != nil {
		t.Fatal(err)
	}
	return d.Statements
}

// Each has one query that counts, and one that failed.
func TestTheServicesExports(t *testing.T) {
	for _, c := range []struct{ dialect, log, consumer, database string }{
		{"bigquery", `creation_time,project_id,user_email,query,error_result.reason
2027-03-09 02:00:00.120000 UTC,shop,ana@x.test,select a from t,
2027-03-09 01:00:00 UTC,shop,ana@x.test,select z from t,invalidQuery
2027-03-09 01:00:00 UTC,shop,loader@x.test,,
`, "ana@x.test", "shop"},
		{"bigquery", `[{"creation_time": "1.8045576E9", "user_email": "ana@x.test", "query": "select a from t",
"error_result": {"reason": null}},
{"query": "select z from t", "error_result": {"reason": "invalidQuery"}}]`, "ana@x.test", ""},
		{"postgres", `user_id,query_label,database_name,status,start_time,query_text
104,default  ,dev  ,success  ,2027-03-09 02:00:00.12,-- daily\nselect a\r\nfrom t    
104,default  ,dev  ,failed   ,2027-03-09 01:00:00.12,select z from t
`, "user 104", "dev"},
		{"redshift", `{"username": "ana", "query_label": "nightly", "start_time": "2027-03-09 02:00:00", "query_text": "select a\\nfrom t"}
{"username": "ana", "status": "failed", "query_text": "select z from t"}`, "nightly", ""},
		{"databricks", `STATEMENT_ID,EXECUTED_BY,EXECUTION_STATUS,START_TIME,STATEMENT_TEXT
7a,ana@x.test,FINISHED,2027-03-09T02:00:00.120+00:00,select a from t
7b,ana@x.test,FAILED,2027-03-09T01:00:00.000+00:00,select z from t
`, "ana@x.test", ""},
	} {
		var got string
		for _, s := range digestOf(t, c.dialect, c.log) {
			got += fmt.Sprintln(s.Consumer, s.Database, s.SQL, s.LastRun.Format(time.DateTime), s.Hides())
		}
		if want := fmt.Sprintln(c.consumer, c.database, "select a from t", "2027-03-09 02:00:00", ""); got != want {
			t.Errorf("%s: got %q, want %q", c.dialect, got, want)
		}
	}
}

func fromRedshift(t *testing.T, sql, cutOff string) Statement {
	t.Helper()
	text, _ := json.Marshal(sql)
	statements := digestOf(t, "redshift", fmt.Sprintf(`{"query_text": %s, "cut_off": %q}`, text, cutOff))
	if len(statements) != 1 {
		t.Fatalf("%.60q gives %d statements", sql, len(statements))
	}
	return statements[0]
}

func TestATextThatMayBeCutOffIsAGap(t *testing.T) {
	long := "select a from t where a = 1" + strings.Repeat(" or a = 1", 500)
	for _, c := range []struct {
		sql, cutOff string
		isGap       bool
	}{
		{long[:4000], "", true},
		{long[:3990] + strings.Repeat(" ", 10), "", true},
		{("select a" + strings.Repeat("||a", 900))[:2500], "", true},
		{"/* " + long[:3997], "", true},
		{"-- " + long[:3997], "", true},
		{"unload ('" + long[:3991], "", true},
		{long, "t", true},
		{long, "", false},
		{long[:4000], "f", false},
		{fmt.Sprintf("%-4000s", "select a from t"), "", false},
	} {
		s := fromRedshift(t, c.sql, c.cutOff)
		if (s.Unreadable != "") != c.isGap || (s.Hides() != "") != c.isGap {
			t.Errorf("%.20q of %d bytes, cut_off %q: unreadable %q, hides %q", c.sql, len(c.sql), c.cutOff, s.Unreadable, s.Hides())
		}
	}
}

func TestCredentialsAreNotKept(t *testing.T) {
	const keys = "aws_access_key_id=hunter2hunter2hunter2;aws_secret_access_key=hunter2hunter2hunter2"
	for _, sql := range []string{
		"unload ('select a from orders where b = ''hunter2''') to 's3://b' credentials '" + keys + "'",
		"unload ('select a from orders where ) (') to 's3://b' access_key_id 'hunter2' secret_access_key 'hunter2'",
		"unload ($$select a from orders$$) to 's3://b' credentials '" + keys[:30],
		"unload ('select a from orders where b = ''hunter2",
		"copy orders (a) from 's3://b' credentials '" + keys + "'",
		"create procedure p() as $$ begin copy orders from 's3://b' credentials as '" + keys + "'; end $$ language plpgsql",
		"create procedure p() as $$ declare k text := '" + keys + "'; begin " +
			"execute 'unload (''select a from orders'') to ''s3://b'' session_token ''hunter2'''; end $$ language plpgsql",
	} {
		if kept := fromRedshift(t, sql, "").SQL; strings.Contains(kept, "hunter2") || !strings.Contains(kept, "orders") {
			t.Errorf("%s\nis kept as %s", sql, kept)
		}
	}
}

func TestWithheldTextHidesReaders(t *testing.T) {
	for _, text := range []string{"<REDACTED>", "", "null"} {
		statements := digestOf(t, "databricks", "statement_id,statement_text\n7a,"+text)
		if len(statements) != 1 || !strings.Contains(statements[0].Hides(), "statement_text") {
			t.Errorf("%q: got %+v", text, statements)
		}
	}
}

func TestAQuerysIDIsNotItsText(t *testing.T) {
	for _, log := range []string{
		"query,querytxt\n123,SELECT a FROM t\n",
		"query,statement\nSELECT a FROM t,SELECT\n",
		`{"query": "z9", "query_text": "SELECT a FROM t"}`,
	} {
		testbed.Want(t, digestOf(t, "postgres", log)[0].SQL, "SELECT a FROM t")
	}
	testbed.WantIn(t, digestOf(t, "postgres", "query,text\n123,SELECT a FROM t\n")[0].Hides(), "name the column of the text")
}

func TestWhatSnowflakeCutsOffMayReadAnyTable(t *testing.T) {
	hides := func(start string) string {
		return digestOf(t, "snowflake", "query_text\n"+start+strings.Repeat(" ", snowflakeCut-len(start)-1)+"1\n")[0].Hides()
	}
	testbed.WantIn(t, hides("SELECT a +"), "may read any table")
	testbed.Want(t, hides("INSERT INTO t (a) VALUES ("), "")
	access := digestOf(t, "snowflake", `{"base_objects_accessed": [{"objectDomain": "Table", "objectName": "TRUNCATED"}]}`)
	testbed.WantIn(t, access[0].Hides(), "may read any table")
}

func TestASessionKeepsTheSearchPathThatItSets(t *testing.T) {
	var log strings.Builder
	for _, line := range [][2]string{
		{"1", "SET search_path = sales"}, {"2", "SELECT b FROM t"}, {"1", "SELECT a FROM t"},
		{"1", "DISCARD /* by the pool */ ALL"}, {"1", "SELECT c FROM t"},
	} {
		fmt.Fprintf(&log, `{"pid": %s, "error_severity": "LOG", "message": "statement: %s"}`+"\n", line[0], line[1])
	}
	var got []string
	for _, s := range digestOf(t, "postgres", log.String()) {
		got = append(got, fmt.Sprint(s.SQL, ":", s.Schema, ":", s.Runs))
	}
	testbed.Want(t, got, "[SELECT a FROM t::1 SELECT a FROM t:sales:0 SELECT b FROM t::1 SELECT c FROM t::1]")
}
