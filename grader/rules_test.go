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
		want += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", r.ID, r.Default, r.DefaultIn(2), r.When, r.Fix)
	}
	if os.Getenv("UPDATE") != "" {
		page = []byte(want)
		err = os.WriteFile(path, []byte(want), 0o644)
	}
	if err != nil || string(page) != want {
		t.Errorf("%s is stale (%v); run UPDATE=1 go test ./grader", path, err)
	}
}
