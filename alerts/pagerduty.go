package alerts

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/words"
)

type pagerDuty struct{ key, url hidden }

// PagerDuty sends Events v2. It triggers only for a Stop or a test, and resolves on the all-clear.
// An empty url means PagerDuty's own.
func PagerDuty(routingKey, url string) Notifier {
	return newNotifier(pagerDuty{hide(routingKey), hide(cmp.Or(url, "https://events.pagerduty.com/v2/enqueue"))})
}

type pagerEvent struct {
	RoutingKey string        `json:"routing_key"`
	Action     string        `json:"event_action"`
	DedupKey   string        `json:"dedup_key"`
	Payload    *pagerPayload `json:"payload,omitempty"`
	Links      []pagerLink   `json:"links,omitempty"`
}

type pagerPayload struct {
	Summary  string `json:"summary"`
	Source   string `json:"source"`
	Severity string `json:"severity"`
	Details  struct {
		Alert string `json:"alert"`
	} `json:"custom_details"`
}

type pagerLink struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

func (p pagerDuty) send(ctx context.Context, client *http.Client, a Alert) (string, error) {
	post := func(event pagerEvent) error { return postJSON(ctx, client, p.url, event, p.key) }
	event := pagerEvent{RoutingKey: p.key(), Action: "trigger", DedupKey: cmp.Or(a.Incident, a.ID)}
	switch {
	case a.Kind == AllClear:
		event.Action = "resolve"
		return "", post(event)
	case a.Outdated, a.Band != grader.Stop && a.Kind != Test:
		return "", nil
	}
	summary := words.Cut(strings.ReplaceAll(a.Headline(), "\n", " "), 1024)
	event.Payload = &pagerPayload{Summary: summary, Source: "feedgate", Severity: "critical"}
	event.Payload.Details.Alert = a.text(60_000)
	if a.Link != "" {
		event.Links = []pagerLink{{a.Link, "Open"}}
	}
	if a.Kind != Test {
		return "", post(event)
	}
	event.Payload.Severity = "info"
	if err := post(event); err != nil {
		return "", err
	}
	return "", post(pagerEvent{RoutingKey: event.RoutingKey, Action: "resolve", DedupKey: event.DedupKey})
}
