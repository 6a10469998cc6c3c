package grader

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/tomlfile"
)

// An Edit sets one key of a feed, or of a calendar window.
type Edit struct {
	Feed    string `json:"feed,omitempty"`
	Window  string `json:"window,omitempty"`
	Setting string `json:"setting"` // a line of TOML, with the key's whole new value
}

// A reach is how much of a feed an edit to a band is for.
type reach int

// The reaches, from the narrowest.
const (
	byCount reach = iota
	byColumn
	byFeed
)

// mend edits a copy of the policy until the change stops, or no longer does. It returns no edits if it cannot.
func (p Policy) mend(c Past, stop bool, r reach) (Policy, []Edit) {
	p.Calendar = slices.Clone(p.Calendar)
	p.Feeds = with(p.Feeds, c.Feed, p.Feeds[c.Feed])
	band := Warning
	if stop {
		band = Stop
	}
	var edits []Edit
	for range 6 {
		finding, window := p.grade(c.Feed, c.At, c.Observation)
		if (finding.Band == Stop) == stop {
			return p, edits
		}
		feed := p.Feeds[c.Feed]
		edit := Edit{Feed: c.Feed}
		if i := slices.IndexFunc(p.Calendar, func(w Window) bool { return w.Name == window }); i >= 0 {
			p.Calendar[i].Rules = with(p.Calendar[i].Rules, finding.Rule, band)
			edit = Edit{Window: window, Setting: "rules = " + bandsSetting(p.Calendar[i].Rules)}
		} else {
			edit.Setting = feed.edit(c.Observation, finding.Rule, band, r)
			p.Feeds[c.Feed] = feed
		}
		if edit.Setting == "" {
			break
		}
		key, _, _ := strings.Cut(edit.Setting, " ")
		superseded := func(e Edit) bool { return e.Window == edit.Window && strings.HasPrefix(e.Setting, key) }
		edits = append(slices.DeleteFunc(edits, superseded), edit)
	}
	return p, nil
}

// edit makes the next change that moves an observation towards a band, and returns it as TOML, or "" if there is none.
// It never says of a column what may not be so, such as that it is a join key.
// It shares nothing that it changes with the feed that f was copied from.
func (f *Feed) edit(o Observation, rule string, band Band, r reach) string {
	threshold, counted := f.Thresholds[rule]
	switch {
	case f.Ignores(o.Column):
		f.Ignore = slices.DeleteFunc(slices.Clone(f.Ignore), func(pattern string) bool { return matchesAny([]string{pattern}, o.Column) })
		return "ignore = " + tomlfile.List(f.Ignore)
	case !f.reports(o.Kind) && o.Unsafe == "":
		f.Events = append(slices.Clip(f.Events), eventOf(o.Kind))
		return "events = " + tomlfile.List(f.Events)
	case rule == "":
		return ""
	case r == byCount && counted && threshold.ErrorIf.holds(o.Rows) != (band == Stop):
		threshold.ErrorIf = Condition{map[Band]string{Stop: ">=", Warning: ">"}[band], o.Rows}
		f.Thresholds = with(f.Thresholds, rule, threshold)
		return "thresholds = " + tomlfile.Inline(f.Thresholds, Threshold.setting)
	case r < byFeed && o.Column != "":
		column := f.keyOfColumn(o.Column)
		f.ColumnRules = with(f.ColumnRules, column, with(f.ColumnRules[column], rule, band))
		return "column_rules = " + tomlfile.Inline(f.ColumnRules, bandsSetting)
	}
	f.Rules = with(f.Rules, rule, band)
	return "rules = " + bandsSetting(f.Rules)
}

// with returns a copy of m that has one more entry.
func with[V any](m map[string]V, key string, value V) map[string]V {
	out := make(map[string]V, len(m)+1)
	maps.Copy(out, m)
	out[key] = value
	return out
}

func bandsSetting(byRule map[string]Band) string { return tomlfile.Inline(byRule, Band.setting) }

func (b Band) setting() string { return `"` + strings.Replace(b.String(), "none", "off", 1) + `"` }

func (t Threshold) setting() string {
	var entries []string
	for i, c := range [...]Condition{t.WarnIf, t.ErrorIf} {
		if c != (Condition{}) {
			entries = append(entries, fmt.Sprintf("%s = %q", [...]string{"warn_if", "error_if"}[i], c))
		}
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}
