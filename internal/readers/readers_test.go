package readers_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

func options(l config.Lineage) readers.Options {
	l.Dialect = manifests.Postgres
	place := func(key string) string { return "policy.toml:" + key }
	return readers.Options{Lineage: l, Dir: ".", Place: place, Now: time.Date(2027, 3, 9, 0, 0, 0, 0, time.UTC)}
}

const everySource = `
-- reports/sales.sql --
SELECT by_file FROM t, live_view
-- schema.sql --
CREATE TABLE t (by_file int, by_ddl int, by_dbt int, by_outbound int, by_log int, by_live int, unread int);
CREATE VIEW ddl_view AS SELECT by_ddl FROM t;
-- manifest.json --
{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "adapter_type": "postgres"},
 "nodes": {"model.p.m": {"resource_type": "model", "name": "m", "alias": "m", "compiled_code": "SELECT by_dbt FROM t"}}}
-- partner.toml --
table = "t"
columns = ["by_outbound"]
-- log.csv --
query_text,user_name,start_time
SELECT by_log FROM t,ana,2027-01-01 00:00:00
`

func TestEachSourceGivesItsReaders(t *testing.T) {
	testbed.InFolder(t, everySource)
	o := options(config.Lineage{
		SQL:      []string{"reports"},
		Schema:   []string{"schema.sql"},
		DBT:      "manifest.json",
		Outbound: []string{"partner.toml"},
		Logs:     []string{"log.csv"},
	})
	o.Catalogs = []readers.Catalog{{Dialect: manifests.Postgres, Definitions: func() (manifests.Schema, error) {
		return manifests.Schema{Definitions: []manifests.Definition{
			{Name: manifests.NameOf("live_view"), SQL: "CREATE VIEW live_view AS SELECT by_live FROM t"},
			{Name: manifests.NameOf("unnamed"), SQL: "CREATE VIEW unnamed AS SELECT unread FROM t"},
		}}, nil
	}}}
	set, err := readers.Gather(o)
	testbed.Check(t, err)
	list := set.Resolve(lineage.Catalog{Tables: set.Tables, Dialect: manifests.Postgres})
	var read []string
	for _, c := range list.Tables[0].Columns {
		if len(c.Readers) > 0 {
			read = append(read, c.Name)
		}
	}
	testbed.Want(t, read, "[by_file by_ddl by_dbt by_outbound by_log by_live]")
	testbed.Want(t, list.Gaps, "[]")
	testbed.Want(t, set.Stale(), "the newest query history is 67 days old")
}

func TestASourceThatCannotBeReadIsAnError(t *testing.T) {
	testbed.InFolder(t, "")
	for key, l := range map[string]config.Lineage{
		"sql":      {SQL: []string{"gone"}},
		"schema":   {Schema: []string{"gone"}},
		"dbt":      {DBT: "gone"},
		"outbound": {Outbound: []string{"gone"}},
		"logs":     {Logs: []string{"gone"}},
	} {
		_, err := readers.Gather(options(l))
		testbed.WantIn(t, err, "policy.toml:"+key, "gone")
	}
}

func TestEveryManifestUnderAPathIsRead(t *testing.T) {
	manifest := func(column string) string {
		return `{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"}, "nodes": {"model.p.` + column +
			`": {"resource_type": "model", "name": "m", "alias": "m", "compiled_code": "SELECT ` + column + ` FROM t"}}}` + "\n"
	}
	testbed.InFolder(t, "-- a/target/manifest.json --\n"+manifest("x")+"-- b/target/manifest.json --\n"+manifest("y"))
	set, err := readers.Gather(options(config.Lineage{DBT: "*/target/manifest.json"}))
	testbed.Check(t, err)
	testbed.WantIn(t, set.Sources, "SELECT x", "SELECT y")
}

func TestAFreshLogDoesNotStandInForAnUnreadHistory(t *testing.T) {
	testbed.InFolder(t, "-- log.csv --\nquery_text,start_time\nSELECT a FROM t,2027-03-08 00:00:00\n")
	o := options(config.Lineage{Logs: []string{"log.csv"}})
	o.Histories = []source.History{{Connection: "w"}}
	set, err := readers.Gather(o)
	testbed.Check(t, err)
	testbed.WantIn(t, set.Stale(), "the history of w has not been refreshed")
}

// loading has a log of one statement, and three feeds.
func loading(t *testing.T, sql string) readers.Options {
	t.Helper()
	testbed.InFolder(t, "-- log.jsonl --\n"+`{"query": `+strconv.Quote(sql)+"}\n")
	o := options(config.Lineage{Logs: []string{"log.jsonl"}})
	o.Loaded = [][]manifests.Name{
		{manifests.NameOf("facts")},
		{manifests.NameOf("raw", "stage"), manifests.NameOf("raw", "orders")},
		{manifests.NameOf("mart", "orders")},
	}
	return o
}

func TestLoadingOneFeedFromAnotherReadsTheOther(t *testing.T) {
	for sql, want := range map[string]string{
		"INSERT INTO raw.orders SELECT facts FROM stage":                                      "0",
		"MERGE INTO facts USING scratch s ON s.id = facts.id WHEN MATCHED THEN DELETE":        "0",
		"INSERT INTO facts SELECT a FROM scratch WHERE ) does not parse":                      "0",
		"INSERT INTO facts SELECT a FROM stage WHERE ) does not parse":                        "1",
		"INSERT INTO facts SELECT a FROM stage":                                               "1",
		`INSERT INTO facts SELECT a FROM"stage"`:                                              "1",
		"INSERT INTO facts SELECT a FROM (SELECT 1) one, stage":                               "1",
		"INSERT INTO facts SELECT a FROM (stage CROSS JOIN scratch)":                          "1",
		"INSERT INTO facts SELECT a FROM scratch JOIN more ON true, stage":                    "1",
		"INSERT INTO facts TABLE stage":                                                       "1",
		"INSERT INTO mart.orders SELECT a FROM raw.orders":                                    "1",
		"INSERT INTO raw.orders SELECT a FROM stage; INSERT INTO summary SELECT a FROM facts": "1",
	} {
		t.Run(sql, func(t *testing.T) {
			set, err := readers.Gather(loading(t, sql))
			testbed.Check(t, err)
			testbed.Want(t, len(set.Sources), want)
		})
	}
}

func TestALoadThatIsCutOffMayReadAnything(t *testing.T) {
	o := loading(t, "SELECT 1")
	long := "INSERT INTO facts SELECT " + strings.Repeat("a + ", 25_000)
	testbed.InFolder(t, "-- log.jsonl --\n"+`{"query_text": "`+long[:100_000]+`"}`)
	o.Dialect = manifests.Snowflake
	set, err := readers.Gather(o)
	testbed.Check(t, err)
	testbed.Want(t, len(set.Sources), "0")
	testbed.WantIn(t, set.Stale(), "may read any table")
}

func TestALoadFromAWildcardReadsTheFeedsThatItFits(t *testing.T) {
	o := loading(t, "INSERT INTO facts SELECT a FROM `raw.ord*`")
	o.Dialect = manifests.BigQuery
	set, err := readers.Gather(o)
	testbed.Check(t, err)
	testbed.Want(t, len(set.Sources), "1")
}

func TestAViewThatOnlyALoadNamesIsFollowed(t *testing.T) {
	const view = "CREATE VIEW recent AS SELECT a FROM raw.orders"
	o := loading(t, "INSERT INTO facts SELECT a FROM recent")
	o.Catalogs = []readers.Catalog{{Dialect: manifests.Postgres, Definitions: func() (manifests.Schema, error) {
		return manifests.Schema{Definitions: []manifests.Definition{{Name: manifests.NameOf("recent"), SQL: view}}}, nil
	}}}
	set, err := readers.Gather(o)
	testbed.Check(t, err)
	testbed.Want(t, len(set.Sources), "1")
	testbed.Want(t, set.Sources[0].SQL, view)
}

func TestJoinKeysWithoutATableAreAnError(t *testing.T) {
	testbed.InFolder(t, "-- p.toml --\njoin_keys = ['a']\n[[reads]]\ntable = 't'\ncolumns = ['b']\n")
	_, err := readers.Gather(options(config.Lineage{Outbound: []string{"p.toml"}}))
	testbed.WantIn(t, err, "each read needs a table")
}
