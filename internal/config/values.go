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
