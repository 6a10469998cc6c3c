package destination

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestEveryKindSaysWhatItLacks(t *testing.T) {
	for _, k := range kinds {
		err := Settings{Type: k.name}.CheckKeys()
		if err == nil || problem.Hint(err) == "" {
			t.Errorf("%s with no keys: got %v", k.name, err)
		}
	}
}

func TestEachTypeReachesItsService(t *testing.T) {
	inbox := testbed.NewInbox(t)
	at := func(service string) secret.Value { return secret.New(inbox.URL + "/" + service + "/" + service) }
	page := alerts.Alert{ID: "fg_1", Kind: alerts.Verdict, Band: grader.Stop, Feed: "orders", Summary: "total dropped"}
	for service, s := range map[string]Settings{
		"slack":     {Type: "slack", URL: at("slack")},
		"bot":       {Type: "slack", Token: secret.New(testbed.SlackToken), Channel: "#data", APIURL: at("bot")},
		"webhook":   {Type: "webhook", URL: at("webhook"), Secret: secret.New(testbed.SigningSecret)},
		"pagerduty": {Type: "pagerduty", URL: at("pagerduty"), RoutingKey: secret.New(testbed.RoutingKey)},
		"teams":     {Type: "teams", URL: at("teams")},
	} {
		n, err := s.Notifier(&http.Client{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = n.Notify(t.Context(), page)
		got := inbox.Take()
		if errors.Join(err, s.CheckKeys()) != nil || len(got) != 1 || got[0].To != service {
			t.Errorf("%s: got %v, %v", service, got, err)
		}
	}
}

func TestAnUnknownTypeIsNotTakenForAWebhook(t *testing.T) {
	_, err := Settings{Type: "slak"}.Notifier(nil)
	if err == nil || !strings.Contains(problem.Hint(err), `"slack"`) {
		t.Errorf("got %v, with the hint %q", err, problem.Hint(err))
	}
}

func TestAnUnsetVariableIsWorthAnotherTry(t *testing.T) {
	t.Setenv("HOOK_URL", "")
	_, err := Settings{Type: "teams", URL: secret.New("${HOOK_URL}")}.Notifier(nil)
	if _, retries := errors.AsType[*alerts.RetryError](err); !retries {
		t.Errorf("got %v", err)
	}
}
