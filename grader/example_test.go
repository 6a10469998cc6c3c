package grader_test

import (
	"fmt"
	"log"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

func ExamplePolicy_Grade() {
	before := manifests.Table{Name: manifests.NameOf("orders"), Columns: []manifests.Column{{Name: "id"}, {Name: "total"}, {Name: "fax"}}}
	after := manifests.Table{Columns: before.Columns[:1]}
	reports := []lineage.Source{{File: "sales.sql", SQL: "SELECT sum(total) FROM orders"}}
	list := lineage.Resolve(lineage.Catalog{Tables: []manifests.Table{before}}, reports)

	usage := grader.Usage{Before: new(list.Table(before.Name))}
	var seen []grader.Observation
	for _, change := range manifests.Diff(before, after) {
		seen = append(seen, usage.Observe(change))
	}
	for _, f := range (grader.Policy{}).Grade("orders", time.Now(), seen) {
		fmt.Println(f.Band, f.Message, f.Rule)
	}
	// Output:
	// stop total dropped read-column-dropped
	// informational fax dropped unread-column-dropped
}

func ExamplePolicy_Replay() {
	policy, err := grader.ParsePolicy("policy.toml", []byte("[feeds.orders]"))
	if err != nil {
		log.Fatal(err)
	}
	widening := grader.Usage{}.Observe(manifests.Change{Kind: manifests.Widened, Column: "customer_id"})
	replayed, summary := policy.Replay([]grader.Past{{Observation: widening, Feed: "orders", Outcome: grader.Incident}})
	fmt.Println(summary.Missed, replayed[0].Proposal.Edits[0].Setting)
	// Output: 1 column_rules = { customer_id = { read-column-widened = "stop" } }
}
