package config

import (
	"testing"
	"time"
)

func TestAWatchFallsDueOnceHoweverLongItWasAway(t *testing.T) {
	for last, want := range map[string]string{
		"2027-03-09T00:29:59Z":      "2027-03-09T00:30:00Z",
		"2027-03-09T00:30:00Z":      "2027-03-10T00:30:00Z",
		"2027-03-20T15:00:00Z":      "2027-03-21T00:30:00Z",
		"2027-03-28T01:00:00+01:00": "2027-03-28T00:30:00Z",
	} {
		at, _ := time.Parse(time.RFC3339, last)
		if got := (Watch{At: "00:30"}).Next(at).Format(time.RFC3339); got != want {
			t.Errorf("after %s: got %s, want %s", last, got, want)
		}
	}
}
