package postgres

import (
	"fmt"
	"log/slog"
	"os/exec"
	"testing"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/enginetest"
	"github.com/feedgate/feedgate/manifests"
)

func TestEngine(t *testing.T) { enginetest.Run(t, Open, manifests.Postgres) }

func TestADumpSaysWhatTheCatalogueDoes(t *testing.T) {
	t.Parallel()
	bed := testbed.Open(t, manifests.Postgres)
	bed.Must(t, `CREATE TYPE mood AS ENUM ('a'); CREATE DOMAIN code AS varchar(2) NOT NULL; CREATE SCHEMA "Raw";
		CREATE TABLE "Raw".t (id bigint GENERATED ALWAYS AS IDENTITY, n serial, gone int, "Odd ""name" numeric(9,2)[],
			m mood, c code, s text COLLATE "C", at timestamp(3) with time zone DEFAULT now(), b bit varying(4), i interval, ch char(3),
			PRIMARY KEY (n, id)) PARTITION BY RANGE (id);
		CREATE TABLE part PARTITION OF "Raw".t DEFAULT; ALTER TABLE "Raw".t DROP gone; CREATE VIEW v AS SELECT id FROM "Raw".t;
		CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ BEGIN CREATE TABLE x (); RETURN 1; END $$`)
	dump, err := exec.Command(testbed.Program(t, "pg_dump"), "--schema-only", bed.URL).Output()
	if err != nil {
		t.Fatal(err)
	}
	schema, err := manifests.ParseDDL([]manifests.Script{{File: "dump.sql", SQL: string(dump)}}, manifests.Postgres, nil)
	if err != nil || len(schema.Tables) != 2 || len(schema.Definitions) != 3 { // the view, the function and the partition
		t.Fatalf("%d tables, %d definitions, %v", len(schema.Tables), len(schema.Definitions), err)
	}
	driver, err := Open(warehouse.Address{URL: bed.URL})
	if err != nil {
		t.Fatal(err)
	}
	db := warehouse.New("w", manifests.Postgres, driver, config.Connection{}, slog.New(slog.DiscardHandler))
	defer db.Close()
	catalog, err := db.Catalog(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, dumped := range schema.Tables {
		live, _, _ := catalog.Find(manifests.Postgres.QuoteName(dumped.Name))
		changes := append(manifests.Diff(live, dumped), manifests.Diff(dumped, live)...)
		if changes != nil || fmt.Sprint(live.PrimaryKey, dumped.PrimaryKey) != "[n id] [n id]" {
			t.Errorf("%s: %v, keys %v and %v", live.Name, changes, live.PrimaryKey, dumped.PrimaryKey)
		}
	}
}
