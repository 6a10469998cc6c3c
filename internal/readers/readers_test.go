package readers_test

import (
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

func TestLoadingOneFeedFromAnotherReadsTheOther(t *testing.T) {
	testbed.InFolder(t, "-- log.csv --\nquery_text\nINSERT INTO facts SELECT a FROM orders\n"+
		"INSERT INTO orders SELECT facts FROM stage\n")
	o := options(config.Lineage{Logs: []string{"log.csv"}})
	o.Loaded = [][]manifests.Name{{manifests.NameOf("facts")}, {manifests.NameOf("stage"), manifests.NameOf("orders")}}
	set, err := readers.Gather(o)
	testbed.Check(t, err)
	testbed.Want(t, len(set.Sources), "1")
	testbed.Want(t, set.Sources[0].SQL, "INSERT INTO facts SELECT a FROM orders")
}

func TestJoinKeysWithoutATableAreAnError(t *testing.T) {
	testbed.InFolder(t, "-- p.toml --\njoin_keys = ['a']\n[[reads]]\ntable = 't'\ncolumns = ['b']\n")
	_, err := readers.Gather(options(config.Lineage{Outbound: []string{"p.toml"}}))
	testbed.WantIn(t, err, "each read needs a table")
}
