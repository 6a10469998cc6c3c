package grader

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/feedgate/feedgate/manifests"
)

// An Edit sets one key of a feed, or of a calendar window.
type Edit struct {
	Feed    string `json:"feed,omitempty"`
	Window  string `json:"window,omitempty"`
	Setting string `json:"setting"` // a line of TOML, with the key's whole new value
}

// mend edits a copy of the policy until the change stops, or no longer does. It returns no edits if it cannot.
func (p Policy) mend(c Past, stop, byColumn bool) (Policy, []Edit) {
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
			edit = Edit{Window: window, Setting: inlineTable("rules", p.Calendar[i].Rules, Band.setting)}
		} else {
			edit.Setting = feed.edit(c.Observation, finding.Rule, band, byColumn)
			p.Feeds[c.Feed] = feed
		}
		key, _, _ := strings.Cut(edit.Setting, " ")
		superseded := func(e Edit) bool { return e.Window == edit.Window && strings.HasPrefix(e.Setting, key) }
		edits = append(slices.DeleteFunc(edits, superseded), edit)
	}
	return p, nil
}

// edit makes the next change that moves an observation towards a band, and returns it as TOML.
// It shares nothing that it changes with the feed that f was copied from.
func (f *Feed) edit(o Observation, rule string, band Band, byColumn bool) string {
	isColumn := func(pattern string) bool { return matchesAny([]string{pattern}, o.Column) }
	declared := slices.ContainsFunc(f.JoinKeys, isColumn)
	threshold, counted := f.Thresholds[rule]
	keyWouldStop := rule != usageUnknown && (o.Kind.ChangesType() || o.Kind == manifests.Dropped)
	switch {
	case f.Ignores(o.Column):
		f.Ignore = slices.DeleteFunc(slices.Clone(f.Ignore), isColumn)
		return list("ignore", f.Ignore)
	case !f.reports(o.Kind) && o.Unsafe == "":
		f.Events = append(slices.Clip(f.Events), eventOf(o.Kind))
		return list("events", f.Events)
	case byColumn && declared && band < Stop:
		f.JoinKeys = slices.DeleteFunc(slices.Clone(f.JoinKeys), isColumn)
		return list("join_keys", f.JoinKeys)
	case byColumn && !declared && band == Stop && keyWouldStop, rule == "":
		f.JoinKeys = append(slices.Clip(f.JoinKeys), o.Column)
		return list("join_keys", f.JoinKeys)
	case counted && threshold.ErrorIf.holds(o.Rows) != (band == Stop):
		threshold.ErrorIf = Condition{map[Band]string{Stop: ">=", Warning: ">"}[band], o.Rows}
		f.Thresholds = with(f.Thresholds, rule, threshold)
		return inlineTable("thresholds", f.Thresholds, Threshold.setting)
	}
	f.Rules = with(f.Rules, rule, band)
	return inlineTable("rules", f.Rules, Band.setting)
}

// with returns a copy of m that has one more entry.
func with[V any](m map[string]V, key string, value V) map[string]V {
	out := make(map[string]V, len(m)+1)
	maps.Copy(out, m)
	out[key] = value
	return out
}

func list[S ~string](key string, items []S) string {
	value, _ := toml.Marshal(append([]S{}, items...))
	return key + " = " + string(value)
}

func inlineTable[V any](key string, m map[string]V, setting func(V) string) string {
	var entries []string
	for _, rule := range slices.Sorted(maps.Keys(m)) {
		entries = append(entries, rule+" = "+setting(m[rule]))
	}
	return key + " = { " + strings.Join(entries, ", ") + " }"
}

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
