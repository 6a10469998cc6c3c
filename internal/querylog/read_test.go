package querylog

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// Each log has ana's query twice with other values, the later at 02:00, and a query that failed.
var logs = map[string]string{
	"snowflake csv": `QUERY_TEXT,USER_NAME,EXECUTION_STATUS,START_TIME
"select a
from t where b = 'x'",ana,SUCCESS,2027-03-09 01:00:00.000 +0000
select a from t where b = 'y',ana,success,2027-03-08 18:00:00.000 -0800
select z from t,ana,FAIL,2027-03-09 01:00:00.000 +0000
`,
	"padded, from an old Mac": "sql, user, time\r\"select a from t\n\n\n\n where b = 'x'\", ana,\r" +
		"\"select a from t where b = 'y'\", ana , 2027-03-09 02:00\r",
	"json array": `[{"QUERY_TEXT": "select a from t where b = 'x'", "USER_NAME": "ana", "START_TIME": null},
{"Query Text": "select a from t where b = ''", "User": "ana", "Start Time": 1804557600000},
{"sql": "select z from t", "status": "failed"}]`,
	"counted": "usename\tcalls\tquery\tlast_run\nana\t2\tselect a from t where b = 'x'\t2027-03-09T02:00:00Z\n",
	"stderr": `2027-03-09 01:00:00.000 UTC [7] ana@db LOG:  statement: select a
	from t where b = 'x'
2027-03-09 01:30:00.000 UTC [8] bo@db LOG:  statement: select z from t
2027-03-09 01:30:00.000 UTC [8] bo@db ERROR:  column "z" does not exist
2027-03-09 01:30:00.000 UTC [8] bo@db STATEMENT:  select z from t
2027-03-09 02:00:00.000 UTC [7] ana@db LOG:  duration: 0.2 ms  bind <unnamed>: select a from t where b = 'y'
2027-03-09 02:00:00.000 UTC [7] ana@db LOG:  duration: 0.2 ms  execute <unnamed>: select a from t where b = 'y'
2027-03-09 02:00:00.000 UTC [7] ana@db DETAIL:  parameters: $1 = 'secret'
2027-03-09 02:00:00.000 UTC [7] ana@db LOG:  statement: COMMIT
`,
	"verbose stderr": `2027-03-09 01:00:00.000 UTC [7] ana@db LOG:  00000: statement: select a from t where b = 'x'
2027-03-09 01:00:00.000 UTC [7] ana@db LOCATION:  exec_simple_query, postgres.c:1073
2027-03-09 01:30:00.000 UTC [8] bo@db LOG:  00000: statement: select z from t
2027-03-09 01:30:00.000 UTC [8] bo@db ERROR:  42703: column "z" does not exist
2027-03-09 01:30:00.000 UTC [8] bo@db LOCATION:  errorMissingColumn, parse_relation.c:3665
2027-03-09 01:30:00.000 UTC [8] bo@db STATEMENT:  select z from t
2027-03-09 02:00:00.000 UTC [7] ana@db LOG:  00000: duration: 0.2 ms  execute <unnamed>: select a from t where b = 'y'
`,
	"csvlog": `2027-03-09 01:00:00.000 UTC,"ana","db",7,"[local]",65f0.7,1,"idle",,3/1,0,LOG,00000,"statement: select a
from t where b = 'x'",,,,,,,,,"psql","client backend",,0
2027-03-09 02:00:00.000 UTC,"ana","db",7,"[local]",65f0.7,2,"idle",,3/1,0,LOG,00000,` +
		`"execute s1: select a from t where b = 'y'",,,,,,,,,"psql","client backend",,0
`,
	"jsonlog": `{"timestamp":"2027-03-09 01:00:00.000 UTC","user":"ana","pid":7,"error_severity":"LOG",` +
		`"message":"statement: select a from t where b = 'x'"}
{"timestamp":"2027-03-09 02:00:00.000 UTC","user":"ana","pid":7,"error_severity":"LOG","message":"statement: select a from t where b = 'y'"}
{"user":"ana","pid":7,"error_severity":"LOG","message":"statement: select z from t"}
{"user":"ana","pid":7,"error_severity":"ERROR","message":"no","statement":"select z from t"}
`,
}

func summarize(log string) (string, error) {
	d := NewDigest(dialect.Of("postgres"), Filter{})
	err := Read("log", strings.NewReader(log), d.Add)
	var lines []string
	for _, s := range d.Statements {
		lines = append(lines, fmt.Sprintf("%s: %s ×%d %s", s.Consumer, s.SQL, s.Runs, s.LastRun.Format(time.DateTime)))
	}
	return strings.Join(lines, "\n"), err
}

func TestFormats(t *testing.T) {
	const want = "ana: select a from t where b = '' ×2 2027-03-09 02:00:00"
	for name, log := range logs {
		var zipped bytes.Buffer
		w := gzip.NewWriter(&zipped)
		_, _ = w.Write([]byte(log))
		_ = w.Close()
		windows := strings.NewReplacer("\n", "\r\n", "\r", "\r\n").Replace(log)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		for saved, text := range map[string]string{"plain": log, "gzip": zipped.String(), "Windows": "\ufeff" + windows, "UTF-16": utf16} {
			if got, err := summarize(text); got != want || err != nil {
				t.Errorf("%s, %s: got %q, %v", name, saved, got, err)
			}
		}
	}
}

func TestAccessHistory(t *testing.T) {
	got, err := summarize(`{"USER_NAME": "ANA", "BASE_OBJECTS_ACCESSED": [` +
		`{"objectDomain": "Table", "objectName": "D.S.T", "columns": [{"columnName": "C"}]},` +
		` {"objectDomain": "Function", "objectName": "D.S.F", "objectId": "1"}]}`)
	if err != nil || !strings.HasPrefix(got, `ANA: SELECT "C", 1 FROM D.S.T ×1`) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBadLogsAreErrors(t *testing.T) {
	for log, want := range map[string]string{
		"a,b\n1,2\n":                        "no column named query_text",
		"query,user\nselect a, b from t,x":  "log:2: ",
		"query\n\"select":                   "log:2: ",
		`{"query": "select 1"}` + "\n{\"qu": "log:2: ",
		`[{"query": "select 1"}`:            "cannot be read",
	} {
		if _, err := summarize(log); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", log, err, want)
		}
	}
}

func TestConsumerNames(t *testing.T) {
	for want, e := range map[string]Entry{
		"dbt: model.p.m":   {SQL: `select 1 /* {"app": "dbt", "node_id": "model.p.m"} */`},
		"Looker":           {SQL: `-- Looker Query Context '{"user_id":6}'`, User: "svc"},
		"Metabase":         {SQL: "-- Metabase:: userID: 1\nselect 1"},
		"Tableau: 12-ab":   {Tag: `{ "tableau-query-origins": {"workbook-luid": "12-ab"} }`},
		"Mode: 9f":         {SQL: `-- {"url":"https://modeanalytics.com/org/reports/9f/runs/1"}`},
		"Sigma: Some-Name": {SQL: `-- Sigma Σ {"sourceUrl":"https://x/workbook/Some-Name-4aXbYcZd1e2f3g4h5i?x"}`},
		"Board pack":       {SQL: "-- name: Board pack\nselect 1", Tag: "nightly"},
		"nightly":          {Tag: "nightly", User: "svc"},
		"svc":              {Tag: `{"run": 7}`, User: "svc"},
	} {
		if got := consumerName(e); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, log := range logs {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		first, err := summarize(log)
		if again, _ := summarize(log); first != again || err != nil && !strings.HasPrefix(err.Error(), "log") {
			t.Errorf("got %q, then %q, and %v", first, again, err)
		}
	})
}
