package grader

import (
	"fmt"
	"maps"
	"slices"
	"time"
	_ "time/tzdata" // slim containers have no zone files

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/tomlfile"
)

// A Window is a run of days, the last included, in which some rules have other bands.
type Window struct {
	Name  string          `toml:"name"`
	From  Date            `toml:"from"`
	To    Date            `toml:"to"`
	Feeds []string        `toml:"feeds"` // names or patterns; all feeds if empty
	Rules map[string]Band `toml:"rules"`
}

// everyWarning stands, among a window's rules, for whatever would otherwise be a Warning.
const everyWarning = "*"

func (w Window) bandOf(rule string, usual Band) (band Band, named bool) {
	if band, named = w.Rules[rule]; !named && usual == Warning {
		band, named = w.Rules[everyWarning]
	}
	return band, named
}

// Windows returns those that are on for a feed at a time.
func (p Policy) Windows(feed string, at time.Time) (on []Window) {
	for _, w := range p.Calendar {
		if w.covers(feed, at.In(p.Timezone.Location())) {
			on = append(on, w)
		}
	}
	return on
}

func (w Window) covers(feed string, at time.Time) bool {
	day := DateOf(at)
	return w.From <= day && day <= w.To && (len(w.Feeds) == 0 || matchesAny(w.Feeds, feed))
}

func (w Window) check(f *tomlfile.File, feeds []string) error {
	place := f.PlaceOf(w.Name)
	if w.Name == "" || w.From == "" || w.To < w.From {
		return problem.At(place, "the calendar window %q lacks a name or a date, or ends before it starts", w.Name).
			Try("give it name, from and to, with dates such as 2027-03-08")
	}
	for _, pattern := range w.Feeds {
		if !slices.ContainsFunc(feeds, func(feed string) bool { return matchesAny([]string{pattern}, feed) }) {
			return problem.At(place, "the calendar window %q names %q, which is no feed", w.Name, pattern).
				Try("%s", problem.Suggest(pattern, feeds))
		}
	}
	named := maps.Clone(w.Rules)
	delete(named, everyWarning)
	return checkRuleIDs(f, maps.Keys(named), false, "calendar", "rules")
}

// A Date is a day on the calendar, written 2027-03-08, so that dates sort as text.
// Comparing days rather than instants keeps daylight saving out of it.
type Date string

// DateOf returns the day of t in its own zone.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// UnmarshalTOML reads a date, with or without quotes.
func (d *Date) UnmarshalTOML(value any) error {
	t, ok := value.(time.Time)
	if text, isText := value.(string); isText {
		var err error
		t, err = time.Parse(time.DateOnly, text)
		ok = err == nil
	}
	if !ok || t.Hour()+t.Minute()+t.Second() > 0 {
		return fmt.Errorf("%v is not a day; write one such as 2027-03-08", value)
	}
	*d = DateOf(t)
	return nil
}

// A Zone is a time zone. The zero Zone is UTC.
type Zone struct{ location *time.Location }

// Location returns the zone for use with package time.
func (z Zone) Location() *time.Location {
	if z.location == nil {
		return time.UTC
	}
	return z.location
}

// UnmarshalText reads a name such as Europe/London.
func (z *Zone) UnmarshalText(text []byte) (err error) {
	if z.location, err = time.LoadLocation(string(text)); err != nil {
		return fmt.Errorf("unknown time zone %q; use a name such as Europe/London", text)
	}
	return nil
}
