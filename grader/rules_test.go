package grader

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// seen makes an observation on the column c, with a reader for each of the roles.
func seen(kind manifests.Kind, roles ...lineage.Roles) Observation {
	o := Observation{Change: manifests.Change{Kind: kind, Column: "c"}, Rows: 1}
	for _, role := range roles {
		o.Readers = append(o.Readers, lineage.Reference{Consumer: &lineage.Consumer{Name: "report"}, Roles: role, Certain: true})
	}
	return o
}

func retyped(from, to string) Observation {
	o := seen("", lineage.Select)
	o.From, o.To = manifests.ParseType(from, ""), manifests.ParseType(to, "")
	o.Kind = manifests.Compare(o.From, o.To)
	return o
}

func converted(o Observation) Observation {
	o.Converted = true
	return o
}

var examples = map[string]Observation{
	"column-added":              seen(manifests.Added),
	"added-column-breaks-query": seen(manifests.Added, lineage.Select),
	"columns-reordered":         seen(manifests.Reordered),
	"reorder-breaks-query":      seen(manifests.Reordered, lineage.Select),
	"unread-column-dropped":     seen(manifests.Dropped),
	"read-column-dropped":       seen(manifests.Dropped, lineage.Order),
	"unread-column-retyped":     seen(manifests.Widened),
	"read-column-widened":       seen(manifests.Widened, lineage.Select),
	"read-column-narrowed":      seen(manifests.Narrowed, lineage.Filter),
	"read-column-retyped":       seen(manifests.Retyped, lineage.Group),
	"join-key-retyped":          seen(manifests.Widened, lineage.Select, lineage.Join),
	"read-column-nullable":      seen(manifests.Nullable, lineage.Select),
	"key-not-unique":            seen(DuplicateKey),
	"new-filtered-value":        seen(NewValue, lineage.Filter),
	"read-column-emptied":       seen(Emptied, lineage.Select),
	"required-value-missing":    seen(MissingValue),
	"orphan-key":                seen(OrphanKey),
	"value-format-changed":      seen(FormatChanged, lineage.Select),
	"file-layout-changed":       seen(LayoutChanged),
	"empty-delivery":            seen(EmptyDelivery),
	"table-added":               seen(manifests.TableAdded),
	"unread-table-dropped":      seen(manifests.TableDropped),
	"read-table-dropped":        seen(manifests.TableDropped, lineage.Select),
	"column-converted":          converted(retyped("date", "text")),
	"widening-changes-results":  retyped("date", "timestamp"),
	"narrowing-loses-values":    retyped("numeric(9,2)", "numeric(8,1)"),
	"column-mapped":             seen(Mapped),
	"key-already-loaded":        seen(AlreadyLoaded),
	"rows-rejected":             seen(Rejected),
	"too-many-rejects":          seen(TooManyRejects),
	"row-count-changed":         seen(RowCount),
	"null-rate-changed":         seen(NullRate, lineage.Select),
	"load-uncertain":            seen(LoadUncertain),
	"file-trailer-added":        seen(TrailerAdded),
	"file-repeated":             seen(FileRepeated),
	"parent-held":               seen(ParentHeld),
	"feed-silent":               seen(Silent),
	"delivery-repeated":         seen(Repeated),
	"load-id-reused":            seen(ReusedID),
	"load-failed":               seen(LoadFailed),
	"usage-unknown":             {Change: manifests.Change{Kind: manifests.Dropped}, Doubt: "the list is old"},
	"append-unsafe":             {Change: manifests.Change{Kind: manifests.Added}, Unsafe: "columns shift"},
}

func TestEveryRuleGradesItsExample(t *testing.T) {
	for _, rule := range Rules() {
		for version, want := range []Band{rule.Default, rule.Default, max(rule.Default, rule.since2)} {
			got := Policy{Version: version}.Grade("f", time.Time{}, []Observation{examples[rule.ID]})
			if want == None && (len(got) == 0 || got[0].Rule != rule.ID) {
				continue
			}
			if len(got) != 1 || got[0].Rule != rule.ID || got[0].Band != want || got[0].WhatToDo() != rule.Fix {
				t.Errorf("%s under version %d: got %+v", rule.ID, version, got)
			}
		}
	}
	if len(examples) != len(Rules()) {
		t.Error("a rule has gone, and its ID is a promise")
	}
}

func TestUnknownNeverLowersAGrade(t *testing.T) {
	band := func(o Observation) Band { return Worst(Policy{}.Grade("f", time.Time{}, []Observation{o})) }
	for id, o := range examples {
		doubted, assumed := o, o
		doubted.Doubt = "stale"
		assumed.AssumedRead = true
		if band(doubted) < band(o) || band(assumed) < band(o) {
			t.Errorf("%s is %s, %s in doubt, and %s with no SQL", id, band(o), band(doubted), band(assumed))
		}
	}
}

// TestRulesPage keeps docs/rules.md in step with the table. UPDATE=1 rewrites it.
func TestRulesPage(t *testing.T) {
	const path, header = "../docs/rules.md", "| Rule | Version 1 | Version 2 | When | What to do |\n|---|---|---|---|---|\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), header)
	want += header
	for _, r := range Rules() {
		want += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", r.ID, strings.Trim(r.Default.setting(), `"`), r.DefaultIn(2), r.When, r.Fix)
	}
	if os.Getenv("UPDATE") != "" {
		page = []byte(want)
		err = os.WriteFile(path, []byte(want), 0o644)
	}
	if err != nil || string(page) != want {
		t.Errorf("%s is stale (%v); run UPDATE=1 go test ./grader", path, err)
	}
}

func TestWhichChangesOfTypeStopUnderVersion2(t *testing.T) {
	const widening, narrowing = "widening-changes-results", "narrowing-loses-values"
	for _, c := range []struct{ from, to, report, rule string }{
		{"int", "numeric(12,2)", "SELECT c FROM t", "read-column-widened"},
		{"int", "numeric(12,2)", "SELECT c / 2 FROM t", widening},
		{"int", "numeric(12,2)", "SELECT 7 / n FROM (SELECT c + 1 AS n FROM t) s", widening},
		{"int", "numeric(12,2)", "SELECT c / 2.0, c::numeric / 2, count(c) / 2 FROM t", "read-column-widened"},
		{"int", "numeric(12,2)", "SELECT 'no. ' || c FROM t", widening},
		{"int", "numeric(12,2)", "SELECT to_jsonb(t) FROM t", widening},
		{"int", "bigint", "SELECT c / 2 FROM t", "read-column-widened"},
		{"int", "bigint", "SELECT sum(c) / count(*) FROM t", widening},
		{"real", "float8", "SELECT c FROM t", widening},
		{"char(3)", "text", "SELECT c FROM t", widening},
		{"varchar(3)", "text", "SELECT c FROM t", "read-column-widened"},
		{"bigint", "int", "SELECT c FROM t", "read-column-narrowed"},
		{"numeric(9,2)", "int", "SELECT c FROM t", narrowing},
		{"timestamp", "timestamp(0)", "SELECT c FROM t", narrowing},
		{"timestamp", "date", "SELECT c FROM t", narrowing},
		{"text", "varchar(9)", "SELECT c FROM t", narrowing},
		{"timestamp", "date", "SELECT 1 FROM t", "unread-column-retyped"},
	} {
		table := manifests.Table{Name: manifests.NameOf("t"), Columns: []manifests.Column{{Name: "c"}}}
		list := lineage.Resolve(lineage.Catalog{Tables: []manifests.Table{table}}, []lineage.Source{{SQL: c.report, File: "r.sql"}})
		o := Usage{Before: &list.Tables[0]}.Observe(manifests.Change{Column: "c", Kind: retyped(c.from, c.to).Kind})
		o.From, o.To = retyped(c.from, c.to).From, retyped(c.from, c.to).To
		if got := (Policy{Version: 2}).Grade("f", time.Time{}, []Observation{o}); got[0].Rule != c.rule {
			t.Errorf("%v: got %s", c, got[0].Rule)
		}
	}
}
