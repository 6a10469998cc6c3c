package alerts

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

func notifiers(url string) map[string]Notifier {
	return map[string]Notifier{
		"slack":     SlackWebhook(url + "/slack/slack/s3cr3t"),
		"bot":       SlackBot(testbed.SlackToken, "#data", url+"/bot/bot"),
		"pagerduty": PagerDuty(testbed.RoutingKey, url+"/pagerduty/pagerduty"),
		"teams":     Teams(url + "/teams/teams?sig=s3cr3t"),
		"webhook":   Webhook(url+"/webhook/webhook/s3cr3t", testbed.SigningSecret),
	}
}

// stop is a hold for some dropped columns, each read by the same reports.
func stop(columns, reports int, title string) Alert {
	a := Alert{
		ID: "fg_1", Kind: Verdict, Band: grader.Stop, Feed: "orders", Held: true,
		Command: "feedgate clear orders", Link: "https://example.com/run",
	}
	var readers []grader.Reader
	for i := range reports {
		readers = append(readers, grader.Reader{Name: fmt.Sprint(title, i), Kind: lineage.Report, Certain: true, At: "r.sql:1"})
	}
	for i := range columns {
		column := fmt.Sprint("column_", i)
		a.Findings = append(a.Findings, grader.Finding{
			Rule: "read-column-dropped", Band: grader.Stop, Kind: manifests.Dropped,
			Column: column, Message: column + " dropped", Consumers: readers,
		})
	}
	return a
}

func TestAHugeAlertIsOneMessageWithinEachServicesLimits(t *testing.T) {
	inbox := testbed.NewInbox(t)
	for _, title := range []string{"Report ", "<!channel> & <@U1>\n*x*", strings.Repeat("<é&", 400)} {
		a := stop(300, 200, title)
		for name, n := range notifiers(inbox.URL) {
			_, err := n.Notify(t.Context(), a)
			got := inbox.Take()
			if err != nil || len(got) != 1 {
				t.Fatalf("%s: %d messages, %v", name, len(got), err)
			}
			m := got[0]
			framed := strings.HasPrefix(m.Text, a.Headline()+"\n") && strings.HasSuffix(m.Text, a.Command)
			if !framed || m.Link != a.Link || !strings.Contains(m.Headline, "Read by 200 reports") {
				t.Errorf("%s lost part of the decision:\n%.400s", name, m.Text)
			}
			if !strings.Contains(m.Text, "column_299 dropped") && !strings.Contains(m.Text, " more; see feedgate status") {
				t.Errorf("%s cut the list without saying so", name)
			}
		}
	}
}

func TestFailuresAreClassifiedAndHoldNoSecret(t *testing.T) {
	inbox := testbed.NewInbox(t)
	for _, c := range []struct {
		url    string
		status int
		retry  bool
		after  time.Duration
	}{
		{inbox.URL, 429, true, 10 * time.Minute}, {inbox.URL, 503, true, 0}, {inbox.URL, 410, false, 0}, {inbox.URL, 302, false, 0},
		{"http://127.0.0.1:1", 0, true, 0}, {"http://bad host", 0, false, 0},
	} {
		for name, n := range notifiers(c.url) {
			inbox.Reply(name, c.status)
			_, err := n.Notify(t.Context(), stop(1, 1, "r"))
			retry, retries := errors.AsType[*RetryError](err)
			leaks := strings.Contains(fmt.Sprintf("%+v %#v", err, n), "s3cr3t")
			if err == nil || retries != c.retry || retries && retry.After != c.after || leaks {
				t.Errorf("%s at %s, %d: %v", name, c.url, c.status, err)
			}
		}
	}
}

func TestSlackRefusesWithA200(t *testing.T) {
	for channel, refusal := range map[string]string{"nowhere": "channel_not_found", "#busy": "rate_limited"} {
		_, err := SlackBot(testbed.SlackToken, channel, testbed.NewInbox(t).URL+"/bot/bot").Notify(t.Context(), stop(1, 1, "r"))
		_, retries := errors.AsType[*RetryError](err)
		if err == nil || retries != (refusal == "rate_limited") || !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got %v", channel, err)
		}
	}
}

func TestAWarningNeverPages(t *testing.T) {
	inbox, a := testbed.NewInbox(t), stop(1, 1, "r")
	a.Band = grader.Warning
	_, err := notifiers(inbox.URL)["pagerduty"].Notify(t.Context(), a)
	if err != nil || len(inbox.Take()) > 0 {
		t.Errorf("it paged, or failed: %v", err)
	}
}

type countingTransport struct{ requests int }

func (c *countingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	c.requests++
	return http.DefaultTransport.RoundTrip(r)
}

func TestEveryNotifierUsesTheClientThatItIsGiven(t *testing.T) {
	inbox := testbed.NewInbox(t)
	all := notifiers(inbox.URL)
	all["heartbeat"] = Heartbeat(inbox.URL + "/heartbeat/heartbeat")
	for name, n := range all {
		transport := &countingTransport{}
		client := &http.Client{Transport: transport}
		_, err := WithClient(n, client).Notify(t.Context(), stop(1, 1, "r"))
		if err != nil || transport.requests != 1 {
			t.Errorf("%s: %d requests, %v", name, transport.requests, err)
		}
		if client.Transport != transport || client.CheckRedirect != nil {
			t.Errorf("%s changed the caller's client", name)
		}
	}
}
