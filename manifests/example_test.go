package manifests_test

import (
	"fmt"
	"log"

	"github.com/feedgate/feedgate/manifests"
)

func ExampleDiff() {
	schema, err := manifests.ParseDDL([]manifests.Script{{File: "schema.sql", SQL: `
		CREATE TABLE target (id int4, total numeric(9,2), reg_country text);
		CREATE TABLE stage (id integer, total numeric(12,2), country_code text)`}}, manifests.Postgres, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range manifests.Diff(schema.Tables[0], schema.Tables[1]) {
		fmt.Printf("%s %s %q\n", c.Column, c.Kind, c.RenamedTo)
	}
	// Output:
	// total widened ""
	// reg_country dropped "country_code"
	// country_code added ""
}
