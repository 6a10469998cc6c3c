package feedgate_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/feedgate/feedgate"
)

// The example's policy has one feed, whose reports read the column reg_country.
func Example() {
	gate, err := feedgate.Open("policy.example.toml", feedgate.Config{})
	if err != nil {
		log.Fatal(err)
	}
	verdict, err := gate.Check(context.Background(), feedgate.CheckOptions{
		Source:  "testdata/example/deliveries/column-dropped.csv",
		Options: feedgate.Options{DryRun: true},
		Load:    func(context.Context) error { return nil }, // your own load goes here
	})
	fmt.Println(err)
	if errors.Is(err, feedgate.ErrHeld) {
		for _, finding := range verdict.Feeds[0].Findings {
			fmt.Println(finding.Band, finding.Message)
		}
	}
	// Output:
	// the load is held: registration
	// stop reg_country dropped (renamed to country_code?)
	// informational country_code added as text
}
