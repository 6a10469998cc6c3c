package alerts

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/words"
)

type pagerDuty struct{ key, url hidden }

// PagerDuty sends Events v2. It triggers only for a Stop or a test, and resolves on the all-clear.
// An empty url means PagerDuty's own.
func PagerDuty(routingKey, url string) Notifier {
	return pagerDuty{hide(routingKey), hide(cmp.Or(url, "https://events.pagerduty.com/v2/enqueue"))}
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

func (p pagerDuty) Notify(ctx context.Context, a Alert) (string, error) {
	event := pagerEvent{RoutingKey: p.key(), Action: "trigger", DedupKey: cmp.Or(a.Incident, a.ID)}
	switch {
	case a.Kind == AllClear:
		event.Action = "resolve"
		return "", p.send(ctx, event)
	case a.Outdated, a.Band != grader.Stop && a.Kind != Test:
		return "", nil
	}
	event.Payload = &pagerPayload{Summary: words.Cut(strings.ReplaceAll(a.Headline(), "\n", " "), 1024), Source: "feedgate", Severity: "critical"}
	event.Payload.Details.Alert = a.text(60_000)
	if a.Link != "" {
		event.Links = []pagerLink{{a.Link, "Open"}}
	}
	if a.Kind != Test {
		return "", p.send(ctx, event)
	}
	event.Payload.Severity = "info"
	if err := p.send(ctx, event); err != nil {
		return "", err
	}
	return "", p.send(ctx, pagerEvent{RoutingKey: event.RoutingKey, Action: "resolve", DedupKey: event.DedupKey})
}

func (p pagerDuty) send(ctx context.Context, event pagerEvent) error {
	body, err := json.Marshal(event)
	if err != nil {
		return err
	}
	return send(ctx, http.MethodPost, p.url, body, nil, p.key)
}
