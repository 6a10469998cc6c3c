package grader

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/tomlfile"
	"github.com/feedgate/feedgate/manifests"
)

// A Policy is the part of a policy file that decides grades.
type Policy struct {
	Version  int             `toml:"version"` // decides the default bands; 0 means 1
	Timezone Zone            `toml:"timezone"`
	Rules    map[string]Band `toml:"rules"` // by rule ID; None switches a rule off
	Calendar []Window        `toml:"calendar"`
	Feeds    map[string]Feed `toml:"-"`

	Readers     []Cap    `toml:"readers"` // the first that matches a reader applies
	PassThrough []string `toml:"-"`       // patterns of models and views, from [lineage]
}

// A Feed is the part of a feed's settings that decides grades.
type Feed struct {
	JoinKeys   []string             `toml:"join_keys"` // beyond those found in SQL
	Ignore     []string             `toml:"ignore"`    // patterns of columns that the loader owns
	Events     []Event              `toml:"events"`    // nil means all
	Rules      map[string]Band      `toml:"rules"`
	Thresholds map[string]Threshold `toml:"thresholds"`

	ColumnRules map[string]map[string]Band `toml:"column_rules"` // by column, in any letter case, and then by rule ID
}

// keyOfColumn returns a column's name as ColumnRules has it, if it does.
func (f Feed) keyOfColumn(column string) string {
	if _, exact := f.ColumnRules[column]; exact {
		return column
	}
	for _, key := range slices.Sorted(maps.Keys(f.ColumnRules)) {
		if strings.EqualFold(key, column) {
			return key
		}
	}
	return column
}

// An Event is a kind of schema change that a feed may leave unreported: "added", "dropped" or "retyped".
type Event string

// UnmarshalText accepts the events' names.
func (e *Event) UnmarshalText(text []byte) error {
	if valid := []string{"added", "dropped", "retyped"}; !slices.Contains(valid, string(text)) {
		return fmt.Errorf("unknown event %q; %s", text, problem.Suggest(string(text), valid))
	}
	*e = Event(text)
	return nil
}

func (f Feed) reports(kind manifests.Kind) bool {
	return eventOf(kind) == "" || f.Events == nil || slices.Contains(f.Events, eventOf(kind))
}

func eventOf(kind manifests.Kind) (event Event) {
	switch {
	case kind == manifests.Added, kind == manifests.Revealed, kind == manifests.TableAdded:
		event = "added"
	case kind == manifests.Dropped, kind == manifests.Hidden, kind == manifests.TableDropped, kind == PartitionsDropped:
		event = "dropped"
	case kind.ChangesType(), kind == manifests.Nullable:
		event = "retyped"
	}
	return event
}

// Ignores reports whether the column matches one of the feed's patterns, in any letter case.
func (f Feed) Ignores(column string) bool {
	return column != "" && matchesAny(f.Ignore, column)
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
		return matched || strings.EqualFold(pattern, name)
	})
}

// ParsePolicy reads the grading keys of a policy file, and passes over the others.
// The file's name is for messages.
func ParsePolicy(file string, data []byte) (Policy, error) {
	f, err := tomlfile.Parse(file, data)
	if err != nil {
		return Policy{}, err
	}
	var top struct {
		Policy
		Defaults Feed            `toml:"defaults"`
		Watch    map[string]Feed `toml:"watch"`
		Lineage  struct {
			PassThrough []string `toml:"pass_through"`
		} `toml:"lineage"`
	}
	if err := f.Decode(&top); err != nil {
		return Policy{}, err
	}
	p := top.Policy
	p.PassThrough = top.Lineage.PassThrough
	if p.Feeds, err = tomlfile.Overlay[Feed](f, "defaults", "feeds"); err != nil {
		return Policy{}, err
	}
	err = cmp.Or(
		checkRuleIDs(f, maps.Keys(p.Rules), false, "rules"),
		top.Defaults.check(f, "defaults"),
		checkFeeds(f, "feeds", p.Feeds),
		checkFeeds(f, "watch", top.Watch),
		p.checkCalendar(f, len(top.Watch) > 0),
		p.checkReaders(f),
	)
	if err != nil {
		return Policy{}, err
	}
	return p, nil
}

func checkFeeds(f *tomlfile.File, table string, feeds map[string]Feed) error {
	for _, name := range slices.Sorted(maps.Keys(feeds)) {
		if err := feeds[name].check(f, table, name); err != nil {
			return err
		}
	}
	return nil
}

func (p Policy) checkCalendar(f *tomlfile.File, hasWatches bool) error {
	for _, w := range p.Calendar {
		if hasWatches { // then a pattern may be for tables that only the ledger knows
			w.Feeds = nil
		}
		if err := w.check(f, slices.Sorted(maps.Keys(p.Feeds))); err != nil {
			return err
		}
	}
	return nil
}

func (f Feed) check(file *tomlfile.File, key ...string) error {
	for _, pattern := range f.Ignore {
		if _, err := path.Match(pattern, ""); err != nil {
			return problem.At(file.Place(append(key, "ignore")...), "%q is not a pattern", pattern).
				Try("use * for any text and ? for one character")
		}
	}
	if err := checkRuleIDs(file, maps.Keys(f.Rules), false, append(key, "rules")...); err != nil {
		return err
	}
	for _, column := range slices.Sorted(maps.Keys(f.ColumnRules)) {
		if err := checkRuleIDs(file, maps.Keys(f.ColumnRules[column]), false, append(key, "column_rules")...); err != nil {
			return err
		}
	}
	return checkRuleIDs(file, maps.Keys(f.Thresholds), true, append(key, "thresholds")...)
}

func checkRuleIDs(file *tomlfile.File, ids func(func(string) bool), counting bool, key ...string) error {
	var valid []string
	for _, r := range rules {
		if r.counts || !counting {
			valid = append(valid, r.ID)
		}
	}
	for _, id := range slices.Sorted(ids) {
		if !slices.Contains(valid, id) {
			return problem.At(file.Place(append(key, id)...), "%q is not a rule that %s can name", id, key[len(key)-1]).
				Try("%s", problem.Suggest(id, valid))
		}
	}
	return nil
}
