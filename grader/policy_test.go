package grader

import (
	"strings"
	"testing"
	"time"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

const testPolicy = `
timezone = "Europe/London"
[rules]
read-column-widened = "informational"
[defaults]
ignore = ["C"]
[feeds.ignoring]
[feeds.plain]
ignore = []
[feeds.own]
ignore = []
rules = { read-column-widened = "off", read-column-dropped = "warning" }
thresholds = { key-not-unique = { warn_if = ">2", error_if = ">=100" } }
[feeds.keyed]
ignore = []
join_keys = ["C"]
events = ["retyped"]
[[calendar]]
name = "clocks change"
from = 2027-03-27
to = 2027-03-28
feeds = ["pl*"]
rules = { read-column-widened = "stop", read-column-dropped = "warning" }
`

func TestPolicy(t *testing.T) {
	p, err := ParsePolicy("policy.toml", []byte(testPolicy))
	if err != nil {
		t.Fatal(err)
	}
	widened, dropped := seen(manifests.Widened, lineage.Select), seen(manifests.Dropped, lineage.Select)
	repeats := func(n int64) Observation { return Observation{Change: manifests.Change{Kind: DuplicateKey}, Rows: n} }
	for i, c := range []struct {
		feed, at string
		o        Observation
		want     Band
	}{
		{"ignoring", "", dropped, None}, {"plain", "", widened, Informational}, {"own", "", widened, None}, {"own", "", dropped, Warning},
		{"own", "", repeats(2), None}, {"own", "", repeats(3), Warning}, {"own", "", repeats(100), Stop},
		{"keyed", "", seen(manifests.Widened), Stop}, {"keyed", "", dropped, None},
		// The window's last day is 23 hours long, and ends at 23:00 UTC.
		{"plain", "2027-03-26 23:59:59", widened, Informational}, {"plain", "2027-03-27 00:00:00", widened, Stop},
		{"plain", "2027-03-28 22:59:59", widened, Stop}, {"plain", "2027-03-28 23:00:00", widened, Informational},
		{"plain", "2027-03-28 12:00:00", dropped, Warning}, {"own", "2027-03-28 12:00:00", widened, None},
	} {
		at, _ := time.Parse(time.DateTime, c.at)
		if got := Worst(p.Grade(c.feed, at, []Observation{c.o})); got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestBadPolicies(t *testing.T) {
	for edit, want := range map[[2]string]string{
		{`= "informational"`, `= "info"`}:      `policy.toml:4: rules.read-column-widened: unknown band "info"`,
		{`{ key-not-unique`, `{ column-added`}: `policy.toml:13: "column-added" is not a rule that thresholds can name`,
		{`">2"`, `"lots"`}:                     `"lots" is not a condition`,
		{"Europe/London", "London"}:            "policy.toml:2: timezone: unknown time zone",
		{"pl*", "planes"}:                      `names "planes", which is no feed`,
		{"2027-03-28", "2027-03-01"}:           "ends before it starts",
	} {
		_, err := ParsePolicy("policy.toml", []byte(strings.Replace(testPolicy, edit[0], edit[1], 1)))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", edit[1], err, want)
		}
	}
}
