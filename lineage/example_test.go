package lineage_test

import (
	"fmt"
	"log"
	"slices"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

func ExampleResolve() {
	orders := manifests.Table{Name: manifests.NameOf("public", "orders"), Columns: []manifests.Column{{Name: "total"}, {Name: "fax"}}}
	list := lineage.Resolve(lineage.Catalog{Tables: []manifests.Table{orders}}, []lineage.Source{
		{File: "views.sql", SQL: "CREATE VIEW v AS SELECT total AS amount FROM orders"},
		{File: "sales.sql", SQL: "SELECT sum(amount) FROM v"},
	})
	for _, r := range list.Table(orders.Name).Column("total") {
		fmt.Println(r.Consumer.Name, r.Roles.Names(), r.Via)
	}
	// Output:
	// public.v [select] []
	// sales [select] [public.v.amount]
}

// load makes a project of the model users, given as SQL, and of two models that read it.
func load(users string, more ...lineage.ModelDef) *lineage.Project {
	project, err := lineage.LoadProject(lineage.Catalog{}, slices.Concat(more,
		lineage.ParseModels("users.sql", users, manifests.Postgres),
		lineage.ParseModels("output.sql", "SELECT id AS user_id FROM users", manifests.Postgres),
		lineage.ParseModels("mailing.sql", "SELECT email FROM users", manifests.Postgres)))
	if err != nil {
		log.Fatal(err)
	}
	return project
}

func ExampleLoadProject() {
	project := load("SELECT user_id AS id FROM raw")
	fmt.Println(project.Gaps())
	// Output: [{mailing mailing.sql column "email" is not in any known table}]
}

func ExampleCompare() {
	before := load("SELECT user_id AS id, email FROM raw", lineage.ModelDef{Name: "old", SQL: "SELECT 1"})
	after := load("SELECT user_id AS id, lower(email) AS email FROM raw", lineage.ModelDef{Name: "new", SQL: "SELECT 1"})
	plan := lineage.Compare(before, after, nil)
	for _, c := range slices.Concat(plan.Added, plan.Removed, plan.Modified) {
		fmt.Println(c.Model, c.Category, c.Types)
	}
	for _, r := range plan.Rebuild {
		fmt.Println("rebuild", r.Model, r.Category)
	}
	// Output:
	// new NON_BREAKING [TABLE_ADDED]
	// old BREAKING [TABLE_REMOVED]
	// users BREAKING [SQL_LOGIC_CHANGED]
	// rebuild users BREAKING
	// rebuild mailing BREAKING
	// rebuild new NON_BREAKING
}

// The caller knows that the addresses are in lower case already.
func ExampleCompare_classify() {
	before, after := load("SELECT user_id AS id, email FROM raw"), load("SELECT user_id AS id, lower(email) AS email FROM raw")
	plan := lineage.Compare(before, after, func(c lineage.ModelChange) lineage.Category {
		if c.Model == "users" {
			return lineage.NonBreaking
		}
		return c.Category
	})
	fmt.Println(plan.Category(), plan.Rebuild)
	// Output: NON_BREAKING [{users NON_BREAKING []}]
}

func ExampleProject_Dependencies() {
	steps, err := load("SELECT user_id AS id, email FROM raw").Dependencies(lineage.ModelColumn{Model: "output", Column: "user_id"})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range steps {
		fmt.Println(step.ModelColumn, step.From)
	}
	// Output:
	// output.user_id [users.id]
	// users.id [raw.user_id]
	// raw.user_id []
}

func ExamplePlan_Affects() {
	plan := lineage.Compare(load("SELECT user_id AS id, email FROM raw"), load("SELECT user_id AS id, lower(email) AS email FROM raw"), nil)
	for _, c := range plan.Affects([]lineage.Source{
		{File: "newsletter.sql", SQL: "SELECT email FROM mailing"},
		{File: "headcount.sql", SQL: "SELECT count(id) FROM users"},
	}) {
		fmt.Println(c.Name)
	}
	// Output: newsletter
}
