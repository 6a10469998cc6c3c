package warehouse

import (
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

func find(t *testing.T, db *DB, name string) manifests.Table {
	t.Helper()
	c, err := db.Catalog(t.Context(), []string{name})
	table, found, _ := c.Find(name)
	if err != nil || !found {
		t.Fatalf("%s: not found, %v", name, err)
	}
	return table
}

func TestCatalogueQueriesDoNotGrowWithTheTables(t *testing.T) {
	testbed.EachEngine(t, func(t *testing.T, bed *testbed.Database) {
		var counts []int64
		for n := range 12 {
			bed.Must(t, fmt.Sprintf("CREATE TABLE t%d (a int)", n))
			if n == 0 || n == 11 {
				db := open(t, at(bed.URL))
				find(t, db, fmt.Sprint("t", n))
				counts = append(counts, db.Queries())
			}
		}
		if counts[0] != counts[1] {
			t.Errorf("queries for 1 and 12 tables: %v", counts)
		}
	})
}

// checkedAppend is the append of the table stage, as it is now, into stage2.
func checkedAppend(t *testing.T, db *DB, id string) Append {
	t.Helper()
	job := Append{Feed: "f", Source: find(t, db, "stage"), LoadID: id}
	job.Checked = rows.Request{Columns: columnNames(job.Source), Whole: true}
	profile, err := db.Scan(t.Context(), job.Source, job.Checked)
	if err != nil {
		t.Fatal(err)
	}
	job.Target, job.Profile = job.Source.Name, profile
	job.Target.Table += "2"
	return job
}

func planAndAppend(t *testing.T, db *DB, job Append) error {
	c, err := db.Catalog(t.Context(), nil)
	if err != nil {
		return err
	}
	plan, err := db.PlanAppend(t.Context(), job, c)
	if err == nil {
		_, err = db.Append(t.Context(), plan, Everything)
	}
	return err
}

func TestRacingWorkersAppendOnce(t *testing.T) {
	testbed.EachEngine(t, func(t *testing.T, bed *testbed.Database) {
		bed.Must(t, "CREATE TABLE stage (a int)", "INSERT INTO stage VALUES (1), (2)")
		job := checkedAppend(t, open(t, at(bed.URL)), "one")
		var workers sync.WaitGroup
		for range 6 {
			db := open(t, at(bed.URL))
			workers.Go(func() {
				if err := planAndAppend(t, db, job); err != nil {
					t.Error(err)
				}
			})
		}
		workers.Wait()

		// Nor are rows appended that arrived after the check.
		bed.Must(t, "INSERT INTO stage VALUES (3)")
		job.LoadID = "two"
		if err := planAndAppend(t, open(t, at(bed.URL)), job); !strings.Contains(fmt.Sprint(err), "changed while it was being checked") {
			t.Errorf("got %v", err)
		}
		if got := bed.Text(t, "SELECT count(*) FROM stage2"); got != "2" {
			t.Errorf("%s rows, want 2", got)
		}
	})
}

func TestADumpSaysWhatTheCatalogueDoes(t *testing.T) {
	t.Parallel()
	bed := testbed.Open(t, manifests.Postgres)
	bed.Must(t, `CREATE TYPE mood AS ENUM ('a'); CREATE DOMAIN code AS varchar(2) NOT NULL; CREATE SCHEMA "Raw";
		CREATE TABLE "Raw".t (id bigint GENERATED ALWAYS AS IDENTITY, n serial, gone int, "Odd ""name" numeric(9,2)[], m mood, c code, s text COLLATE "C",
			at timestamp(3) with time zone DEFAULT now(), b bit varying(4), i interval, ch char(3), PRIMARY KEY (n, id)) PARTITION BY RANGE (id);
		CREATE TABLE part PARTITION OF "Raw".t DEFAULT; ALTER TABLE "Raw".t DROP gone; CREATE VIEW v AS SELECT id FROM "Raw".t;
		CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ BEGIN CREATE TABLE x (); RETURN 1; END $$`)
	dump, err := exec.Command(testbed.Program(t, "pg_dump"), "--schema-only", bed.URL).Output()
	if err != nil {
		t.Fatal(err)
	}
	schema, err := manifests.ParseDDL([]manifests.Script{{File: "dump.sql", SQL: string(dump)}}, manifests.Postgres, nil)
	if err != nil || len(schema.Tables) != 2 || len(schema.Definitions) != 2 {
		t.Fatalf("%d tables, %d definitions, %v", len(schema.Tables), len(schema.Definitions), err)
	}
	for _, dumped := range schema.Tables {
		live := find(t, open(t, at(bed.URL)), manifests.Postgres.QuoteName(dumped.Name))
		if changes := append(manifests.Diff(live, dumped), manifests.Diff(dumped, live)...); changes != nil || fmt.Sprint(live.PrimaryKey, dumped.PrimaryKey) != "[n id] [n id]" {
			t.Errorf("%s: %v, keys %v and %v", live.Name, changes, live.PrimaryKey, dumped.PrimaryKey)
		}
	}
}
