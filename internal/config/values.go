package config

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A Switch is a setting that is on unless the policy says false.
type Switch struct{ off bool }

// Off is a switch that is off.
var Off = Switch{off: true}

// On reports the setting.
func (s Switch) On() bool { return !s.off }

// UnmarshalTOML reads true or false.
func (s *Switch) UnmarshalTOML(value any) error {
	on, ok := value.(bool)
	if !ok {
		return errors.New("not a boolean; write true or false, without quotes")
	}
	s.off = !on
	return nil
}

// A Duration is a length of time, such as "90s", "4h", "30d" or "2w". It knows whether it was set.
type Duration struct {
	d   time.Duration
	set bool
}

// Or returns the duration, or fallback if the policy did not set it.
func (d Duration) Or(fallback time.Duration) time.Duration {
	if !d.set {
		return fallback
	}
	return d.d
}

// UnmarshalText reads the duration.
func (d *Duration) UnmarshalText(text []byte) error {
	s := strings.ReplaceAll(string(text), " ", "")
	length, err := time.ParseDuration(s)
	for suffix, days := range map[string]float64{"d": 1, "w": 7} {
		if number, ok := strings.CutSuffix(s, suffix); ok {
			var n float64
			n, err = strconv.ParseFloat(number, 64)
			length = time.Duration(n * days * float64(24*time.Hour))
		}
	}
	if err != nil || length < 0 {
		return fmt.Errorf(`%q is not a length of time; write one such as "90s", "4h" or "30d"`, text)
	}
	*d = Duration{length, true}
	return nil
}

// A Pattern is a regular expression that ignores case, and in which a dot also matches a line break.
type Pattern struct {
	Text string
	re   *regexp.Regexp
}

// Matches reports whether the pattern is found in s.
func (p Pattern) Matches(s string) bool { return p.re.MatchString(s) }

// UnmarshalText compiles the pattern.
func (p *Pattern) UnmarshalText(text []byte) (err error) {
	p.Text = string(text)
	if p.re, err = regexp.Compile("(?is)" + p.Text); err != nil {
		return fmt.Errorf(`%q is not a regular expression; in 'single quotes', write \* for a star`, text)
	}
	return nil
}

// ParseUntil reads a time after now, in now's zone: a length of time, a time of day, or a date with or without one.
func ParseUntil(text string, now time.Time) (time.Time, bool) {
	var d Duration
	if d.UnmarshalText([]byte(text)) == nil {
		return now.Add(d.d), d.d > 0
	}
	if clock, ok := ParseTimeOfDay(text); ok {
		if today := clock.On(now); today.After(now) {
			return today, true
		}
		return clock.On(noon(now).AddDate(0, 0, 1)), true
	}
	t, ok := ParseTime(text, now.Location())
	return t, ok && t.After(now)
}

// ParsePast reads a time, or a length of time before now. With wholeDay, a date means the end of that day.
func ParsePast(text string, now time.Time, wholeDay bool) (time.Time, bool) {
	var d Duration
	if d.UnmarshalText([]byte(text)) == nil {
		return now.Add(-d.d), true
	}
	t, ok := ParseTime(text, now.Location())
	if ok && wholeDay && !strings.Contains(text, ":") {
		t = t.AddDate(0, 0, 1)
	}
	return t, ok
}

var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
}

// ParseTime reads a date in which the day cannot be taken for the month, with or without a time and a zone.
func ParseTime(text string, zone *time.Location) (time.Time, bool) {
	text = strings.NewReplacer(" UTC", "Z", " +", "+", " -", "-").Replace(strings.TrimSpace(text))
	for _, date := range dateLayouts {
		for _, clock := range []string{"", "T15:04", "T15:04:05", " 15:04", " 15:04:05"} {
			for _, offset := range []string{"", "Z07:00", "Z0700", "Z07"} {
				if t, err := time.ParseInLocation(date+clock+offset, text, zone); err == nil {
					return t, true
				}
			}
		}
	}
	return time.Time{}, false
}
