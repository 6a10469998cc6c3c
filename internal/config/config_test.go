package config_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
)

const (
	feed  = "[feeds.orders]\nsource = { file = 'in.csv' }\n"
	watch = "[connections.db]\nurl = '${DB}'\n[watch.raw]\nconnection = 'db'\nschemas = ['raw']\n"
)

func parse(t *testing.T, text string) *config.Policy {
	t.Helper()
	p, err := config.Parse("policy.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAMistakeHasItsPlaceCauseAndHint(t *testing.T) {
	for _, c := range []struct{ policy, want string }{
		{"version = 3\nfuture = 1", "policy.toml:1: this feedgate reads policies of versions 1 and 2, not 3"},
		{"[connections.db]\n" + feed, `policy.toml:1: connection "db" has no url`},
		{"[lineage]\nviews = ['db']\n" + feed, `unknown connection "db"`},
		{"[feeds.orders]", `feed "orders" needs one source`},
		{feed + "loader = 'apend'", `policy.toml:3: feed "orders" has the unknown loader "apend"`},
		{feed + "loader = 'append'", "cannot be loaded by append"},
		{feed + "target = { connection = 'db' }", "has a target without a table"},
		{feed + "target = { connection = 'db', table = 't' }", `policy.toml:3: unknown connection "db"`},
		{feed + "separator = '||'", "not one ASCII character"},
		{feed + "trailer_rows = -1", "a negative number of rows"},
		{feed + "planned = [{ column = 'a' }]", "a planned change that is incomplete"},
		{feed + "parents = { id = 'customers' }", "gives id a parent without a column"},
		{feed + "[alerts.a]\ntype = 'slak'", `policy.toml:4: destination "a" has the unknown type "slak"`},
		{feed + "[alerts.a]\ntype = 'teams'", `policy.toml:3: destination "a" has no url`},
		{feed + "[alerts.a]\ntype = 'slack'\ntoken = 't'", `destination "a" has a token and no channel`},
		{feed + "[alerts.a]\ntype = 'pagerduty'", `destination "a" has no routing_key`},
		{feed + "[alerts.a]\ntype = 'pagerduty'\nseverities = ['warning']", "only a Stop may wake anyone"},
		{feed + "[oncall]\nescalate_to = 'a'", `policy.toml:4: unknown destination "a"`},
		{"[models]\nbuild = ['make']", "needs either sql or dbt"},
		{"[models]\nsql = ['m']\ndbt = 'd'", "needs either sql or dbt"},
		{watch + "at = '01:00'\nevery = '1h'", `watch "raw" needs one schedule`},
	} {
		_, err := config.Parse("policy.toml", []byte(c.policy))
		if !strings.Contains(fmt.Sprint(err), c.want) || problem.Hint(err) == "" {
			t.Errorf("%s\n got %v, with the hint %q\nwant %s", c.policy, err, problem.Hint(err), c.want)
		}
	}
}

func TestAMissingPolicyAndAnEmptyOneCanBeToldApart(t *testing.T) {
	_, err := config.Load(filepath.Join(t.TempDir(), "policy.toml"))
	if !errors.Is(err, config.ErrMissing) {
		t.Errorf("missing: got %v", err)
	}
	p, err := config.Parse("policy.toml", nil)
	if p == nil || !errors.Is(err, config.ErrNoFeeds) {
		t.Errorf("empty: got %v, %v", p, err)
	}
}

func TestAFeedOverridesTheDefaults(t *testing.T) {
	f := parse(t, "[defaults]\nowner = 'data'\nenforce = false\nexpect_every = '2d'\n"+feed+"owner = 'sales'").Feeds["orders"]
	if f.Owner != "sales" || f.Enforce.On() || f.ExpectEvery.Or(0) != 48*time.Hour {
		t.Errorf("got %+v", f)
	}
}

func TestSelectFindsWatchedTablesAndLeavesThePolicyAlone(t *testing.T) {
	p := parse(t, feed+watch)
	watched := p.WithWatched(map[string]string{"RAW.LEADS": "raw"})
	for pattern, want := range map[string]string{"*": "RAW.LEADS orders watch.raw", "raw.leads": "RAW.LEADS", "ORDERS": ""} {
		got, err := watched.Select([]string{pattern})
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %v, %v", pattern, got, err)
		}
	}
	if len(p.Feeds) != 1 {
		t.Errorf("the first policy now has %v", p.FeedNames())
	}
}

// friday is an evening, after work.
var friday = time.Date(2027, 3, 12, 18, 0, 0, 0, time.UTC)

func TestWorkingDay(t *testing.T) {
	for settings, want := range map[string]string{
		"":                        "Mon 15 09:00",
		"hours = '10:00-19:00'":   "Fri 12 10:00",
		"days = ['sat']":          "Sat 13 09:00",
		"holidays = [2027-03-15]": "Tue 16 09:00",
	} {
		start, _ := parse(t, feed+"[oncall]\n"+settings).OnCall.WorkingDay(friday)
		if got := start.Format("Mon 2 15:04"); got != want {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
}

func TestLastDigest(t *testing.T) {
	for settings, want := range map[string]string{"": "Mon 8 09:00", "digest = 'fri 19:00'": "Fri 5 19:00"} {
		got := parse(t, feed+"[oncall]\n"+settings).OnCall.LastDigest(friday).Format("Mon 2 15:04")
		if got != want {
			t.Errorf("%s: got %s, want %s", settings, got, want)
		}
	}
}

func TestParseUntil(t *testing.T) {
	for text, want := range map[string]string{
		"4h": "Fri 12 22:00", "09:00": "Sat 13 09:00", "15 Mar 2027": "Mon 15 00:00",
		"0s": "", "2027-03-01": "", "03/04/2027": "",
	} {
		until, ok := config.ParseUntil(text, friday)
		if ok != (want != "") || ok && until.Format("Mon 2 15:04") != want {
			t.Errorf("%s: got %s, %t", text, until, ok)
		}
	}
}
