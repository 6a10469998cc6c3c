package observe

import (
	"context"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/rows"
)

var uniqueKey = rowCheck{
	ask: func(_ context.Context, q question, request *rows.Request) error {
		var key []string
		for _, name := range q.Key() {
			key = append(key, q.spelling(name))
		}
		if !slices.Contains(key, "") { // a part's drop is a finding of its own
			request.Key = key
		}
		return nil
	},
	seeDelivery: func(a answer) (seen Seen) {
		repeats := a.Delivery.Profile.Duplicates
		if a.Plan != nil && a.Settings.Merges() {
			repeats = a.Plan.Ties
		}
		if repeats.Count > 0 && !a.rejectsRows() {
			seen.observe(a.observation(grader.DuplicateKey, strings.Join(a.Key(), ", "), "", repeats))
		}
		return seen
	},
}
