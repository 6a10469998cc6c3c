package observe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// A naming is a key of a feed, with the columns that it names.
type naming struct {
	key     string
	columns []string
}

// CheckNames refuses a column in the policy that neither side has: a misspelling would silently switch a check off.
// Where a column need not exist, one that is nearly another's name gets a note.
func CheckNames(p *config.Policy, f Feed, arrived manifests.Table) (notes []string, err error) {
	recent := manifests.Table{Columns: slices.Concat(arrived.Columns, f.Memory.Dropped)}
	isKnown := func(key, name string) bool {
		return recent.Find(name) >= 0 || key != "cursor" && f.Before != nil && f.Before.Find(name) >= 0
	}
	required, optional := f.namings(p)
	for _, n := range required {
		if i := slices.IndexFunc(n.columns, func(name string) bool { return !isKnown(n.key, name) }); i >= 0 {
			return nil, problem.At(p.Place("feeds", f.Name, n.key), "%s of feed %q names %q, which is no column",
				n.key, f.Name, n.columns[i]).
				Try("%s", problem.Suggest(n.columns[i], columnNames(arrived)))
		}
	}
	for _, n := range optional {
		for _, name := range n.columns {
			if meant := nearest(name, arrived); meant != "" && !isKnown(n.key, name) && !f.Settings.Owns(meant) {
				notes = append(notes, fmt.Sprintf("The feed's %s names %q, which is no column. Is it %s?", n.key, name, meant))
			}
		}
	}
	return notes, nil
}

func (f Feed) namings(p *config.Policy) (required, optional []naming) {
	s := f.Settings
	joinKeys := naming{"join_keys", s.JoinKeys}
	if slices.Equal(s.JoinKeys, p.Defaults.JoinKeys) { // which are for whichever feeds have them
		optional = append(optional, joinKeys)
	} else {
		required = append(required, joinKeys)
	}
	if s.RowChecks.On() {
		required = append(required, naming{"primary_key", s.PrimaryKey}, naming{"parents", slices.Sorted(maps.Keys(s.Parents))})
	}
	required = append(required, naming{"column_rules", slices.Sorted(maps.Keys(s.ColumnRules))})
	if s.NewestBy != "" {
		required = append(required, naming{"newest_by", []string{s.NewestBy}})
	}
	if f.Before != nil {
		required = append(required, naming{"casts", slices.Sorted(maps.Keys(s.Casts))})
	}
	if s.RowChecks.On() && s.Cursor != "" && f.Source != nil {
		required = append(required, naming{"cursor", []string{s.Cursor}})
	}
	for _, plan := range s.Planned {
		if plan.Change != "added" {
			optional = append(optional, naming{"planned", []string{plan.Column}})
		}
	}
	isPattern := func(name string) bool { return strings.ContainsAny(name, "*?[") }
	return required, append(optional, naming{"ignore", slices.DeleteFunc(slices.Clone(s.Ignore), isPattern)})
}

// nearest returns a column whose name is a slip of the hand away, or "".
func nearest(name string, t manifests.Table) string {
	for _, c := range t.Columns {
		if problem.Distance(strings.ToLower(name), strings.ToLower(c.Name)) <= min(2, len(name)/4) {
			return c.Name
		}
	}
	return ""
}
