package oncall_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

const policy = `
[feeds.orders]
source = { file = "in.csv" }
[alerts.chat]
type = "slack"
url = "%[1]s/slack/chat/s3cr3t"
[alerts.pager]
type = "pagerduty"
url = "%[1]s/pagerduty/pager"
routing_key = "%[2]s"
[oncall]
`

// A fixture is a service with a ledger in memory, a clock that the test moves, and destinations on the loopback.
type fixture struct {
	*testing.T
	service  oncall.Service
	inbox    *testbed.Inbox
	now      time.Time
	log      bytes.Buffer
	requests atomic.Int32
}

// newFixture takes the keys of the policy's oncall table, in which INBOX stands for the inbox's URL.
func newFixture(t *testing.T, settings string) *fixture {
	f := &fixture{T: t, inbox: testbed.NewInbox(t), now: time.Date(2027, 3, 9, 10, 0, 0, 0, time.UTC)}
	text := fmt.Sprintf(policy, f.inbox.URL, testbed.RoutingKey) + strings.ReplaceAll(settings, "INBOX", f.inbox.URL)
	p, err := config.Parse(config.DefaultFile, []byte(text))
	f.must(err)
	l, err := ledger.Blank(t.Context())
	f.must(err)
	t.Cleanup(func() { _ = l.Close() })
	f.service = oncall.Service{
		Policy: p,
		Ledger: l,
		Now:    func() time.Time { return f.now },
		HTTP:   &http.Client{Transport: f},
		Log:    slog.New(slog.NewTextHandler(&f.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	return f
}

func (f *fixture) RoundTrip(r *http.Request) (*http.Response, error) {
	f.requests.Add(1)
	return http.DefaultTransport.RoundTrip(r)
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

// check commits a check of the feed that saw one finding in a band, or none.
func (f *fixture) check(band grader.Band) {
	f.Helper()
	c := ledger.Check{HoldAt: grader.Stop, At: f.now}
	if band != grader.None {
		c.Findings = []grader.Finding{{ID: "id", Band: band, Kind: manifests.Retyped, Message: `total retyped (such as "c3ll")`}}
	}
	f.must(f.service.Update(f.Context(), func(d *oncall.Dispatcher) error {
		feed, err := d.Feed("orders")
		if err != nil {
			return err
		}
		d.Checked(feed, feed.Observe(c))
		return d.Save(feed)
	}))
}

// notifyAfter moves the clock on, and delivers.
func (f *fixture) notifyAfter(wait time.Duration) oncall.Notified {
	f.Helper()
	f.now = f.now.Add(wait)
	n, err := f.service.Notify(f.Context())
	f.must(err)
	return n
}

// expect compares what has arrived, each as its destination and how its headline starts, or else its action.
func (f *fixture) expect(want ...string) {
	f.Helper()
	var got []string
	for _, m := range f.inbox.Take() {
		got = append(got, m.To+" "+cmp.Or(m.Action, m.Headline))
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		f.Errorf("got %q, want %q", got, want)
	}
}

func TestAHoldPagesOnceRemindsAndEnds(t *testing.T) {
	f := newFixture(t, "")
	f.check(grader.Stop)
	f.check(grader.Stop)
	f.notifyAfter(0)
	f.expect("chat STOP orders", "pager trigger")
	f.notifyAfter(3 * time.Hour)
	f.expect()
	f.notifyAfter(time.Hour)
	f.expect("chat STILL HELD", "pager trigger")
	f.check(grader.None)
	f.notifyAfter(0)
	f.expect("chat ALL CLEAR", "pager resolve")
}

func TestAWarningPagesNobodyAndIsEscalatedAfterWork(t *testing.T) {
	f := newFixture(t, `escalate_to = "chat"`)
	f.check(grader.Warning)
	f.notifyAfter(0)
	f.expect("chat WARNING orders")
	f.notifyAfter(6 * time.Hour)
	f.expect()
	f.notifyAfter(time.Hour)
	f.expect("chat NOT LOOKED AT")
}

func TestAnAlertWaitsForItsDestinationAndHoldsBackTheHeartbeat(t *testing.T) {
	f := newFixture(t, `heartbeat = "INBOX/heartbeat/monitor"`)
	f.inbox.Reply("chat", http.StatusTooManyRequests)
	f.check(grader.Stop)
	if n := f.notifyAfter(0); n.Waiting != 1 {
		t.Errorf("%d are waiting", n.Waiting)
	}
	f.expect("pager trigger")

	status, err := f.service.Status(t.Context(), []string{"orders"})
	f.must(err)
	if status.Feeds[0].State != "held" || len(status.Undelivered) != 1 {
		t.Errorf("the status is %+v", status)
	}

	f.inbox.Reply("chat", http.StatusOK)
	f.notifyAfter(9 * time.Minute) // it asked for ten
	f.expect()
	f.notifyAfter(time.Minute)
	f.expect("chat STOP orders", "monitor")
}

func TestAPageThatIsOverWakesNobody(t *testing.T) {
	f := newFixture(t, "")
	f.check(grader.Stop)
	f.check(grader.None)
	f.notifyAfter(0)
	f.expect("chat NO LONGER CURRENT", "chat ALL CLEAR", "pager resolve")
}

func TestARoundSendsWhatItsCommandRaised(t *testing.T) {
	f := newFixture(t, "")
	round, err := f.service.NewRound(t.Context(), []string{"orders"})
	f.must(err)
	finish := round.Start(t.Context())
	f.check(grader.Warning)
	_, err = finish()
	f.must(err)
	f.expect("chat WARNING orders")
}

func TestAMissingLedgerIsToldOfOnceUntilAReminderIsDue(t *testing.T) {
	f := newFixture(t, "")
	notes := filepath.Join(t.TempDir(), "notes")
	tellAfter := func(wait time.Duration) {
		f.now = f.now.Add(wait)
		f.service.LedgerAway(t.Context(), []string{"orders"}, errors.New("no answer"), notes)
	}
	tellAfter(0)
	f.expect("chat CANNOT CHECK", "pager trigger")
	tellAfter(time.Hour)
	f.expect()
	tellAfter(3 * time.Hour)
	f.expect("chat CANNOT CHECK", "pager trigger")
}

func TestTheDigestHasWhatWokeNobody(t *testing.T) {
	f := newFixture(t, "")
	f.check(grader.Informational)
	f.notifyAfter(0)
	f.expect()
	d, err := f.service.Digest(t.Context(), []string{"orders"})
	f.must(err)
	if len(d.Informational) != 1 || len(d.Holds)+len(d.Unacknowledged) > 0 {
		t.Errorf("got %+v", d)
	}
}

func TestEverySendUsesTheClientAndIsLoggedWithoutSecrets(t *testing.T) {
	f := newFixture(t, `heartbeat = "INBOX/heartbeat/monitor/s3cr3t"`)
	f.inbox.Reply("chat", http.StatusServiceUnavailable) // and echoes the URL
	f.check(grader.Stop)
	f.notifyAfter(0)
	f.inbox.Reply("chat", http.StatusOK)
	f.notifyAfter(time.Minute)

	log := f.log.String()
	const sends = 4 // the pager, the chat twice, and the heartbeat
	if f.requests.Load() != sends || strings.Count(log, "level=DEBUG msg=alert") != sends || strings.Count(log, " took=") != sends {
		t.Errorf("%d requests, and the log:\n%s", f.requests.Load(), log)
	}
	if strings.Count(log, "failed=true") != 1 {
		t.Errorf("not one failure in:\n%s", log)
	}
	for _, private := range []string{"s3cr3t", "c3ll", "/"} {
		if strings.Contains(log, private) {
			t.Errorf("%q is in:\n%s", private, log)
		}
	}
}
