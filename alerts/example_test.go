package alerts_test

import (
	"fmt"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
)

func ExampleAlert_Headline() {
	now := time.Date(2027, 3, 9, 2, 40, 0, 0, time.UTC)
	a := alerts.Alert{
		Kind: alerts.Verdict, Band: grader.Stop, Feed: "orders", Held: true, At: now, LastCleanLoad: now.Add(-time.Hour),
		Findings: []grader.Finding{{
			Band: grader.Stop, Message: "total dropped", Consumers: []grader.Reader{{Name: "Sales", Certain: true}},
		}},
	}
	if (alerts.Route{Bands: []grader.Band{grader.Stop}}).Takes(a) {
		fmt.Println(a.Headline()) // or alerts.SlackWebhook(url).Notify(ctx, a)
	}
	// Output:
	// STOP orders: total dropped. Load held pending review.
	// Read by 1 report: Sales. Last clean load Tue 9 Mar 01:40 UTC (1 h ago).
}
