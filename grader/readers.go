package grader

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/tomlfile"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/lineage"
)

// A Cap is the highest band that some readers deserve.
type Cap struct {
	Match  []string `toml:"match"` // patterns for a reader's name, path, kind or owner
	AtMost Band     `toml:"at_most"`
}

// lineNumber ends the place that a stored finding has for a reader's file.
var lineNumber = regexp.MustCompile(`:\d+$`)

// matching returns the pattern that a reader matches, or "".
func (c Cap) matching(r lineage.Reference) string {
	texts := [...]string{r.Consumer.Name, lineNumber.ReplaceAllString(r.File, ""), string(r.Consumer.Kind), r.Consumer.Owner}
	for _, pattern := range c.Match {
		for _, text := range texts {
			matched, _ := doublestar.Match(strings.ToLower(pattern), strings.ToLower(text))
			if text != "" && (matched || strings.EqualFold(pattern, text)) {
				return pattern
			}
		}
	}
	return ""
}

// ceiling returns the highest band that any of the readers deserves, and the patterns that say so.
func (p Policy) ceiling(readers []lineage.Reference) (ceiling Band, patterns []string) {
	for _, r := range readers {
		i := slices.IndexFunc(p.Readers, func(c Cap) bool { return c.matching(r) != "" })
		if i < 0 {
			return Stop, nil
		}
		ceiling = max(ceiling, p.Readers[i].AtMost)
		if pattern := p.Readers[i].matching(r); !slices.Contains(patterns, pattern) {
			patterns = append(patterns, pattern)
		}
	}
	return ceiling, patterns
}

// capped lowers a finding whose readers are all capped, but not below what it would be if nobody read it.
func (p Policy) capped(f Finding, o Observation, unread func() Band) Finding {
	ceiling, patterns := p.ceiling(o.Readers)
	if len(o.Readers) == 0 || ceiling >= f.Band {
		return f
	}
	if band := max(ceiling, unread()); band < f.Band {
		why := fmt.Sprintf("Capped at %s, since all its readers match %s under [[readers]].", band, words.List(patterns, 3))
		f.Band, f.Note, f.Lowered = band, strings.TrimSpace(f.Note+" "+why), true
	}
	return f
}

// WithoutPassers leaves out, and names, the models and views under pass_through that only take a column in with a *.
// Whatever reads the column through one of them is a reader in its own right.
func (p Policy) WithoutPassers(readers []lineage.Reference) (kept []lineage.Reference, passers []string) {
	if len(p.PassThrough) == 0 {
		return readers, nil
	}
	for _, r := range readers {
		name := r.Consumer.Name
		isListed := matchesAny(p.PassThrough, name) || matchesAny(p.PassThrough, name[strings.LastIndexByte(name, '.')+1:])
		isBuilt := r.Consumer.Kind == lineage.View || r.Consumer.Kind == lineage.Model
		if isListed && isBuilt && r.Certain && r.How == lineage.ByStar && r.Roles == lineage.Select {
			passers = append(passers, name)
		} else {
			kept = append(kept, r)
		}
	}
	return kept, passers
}

func passersNote(passers []string) string {
	return "The * of " + words.List(passers, 3) + " does not count, under pass_through."
}

func (p Policy) checkReaders(f *tomlfile.File) error {
	for _, c := range p.Readers {
		if len(c.Match) == 0 || c.AtMost == None {
			return problem.At(f.Place("readers"), "each of [[readers]] needs match, and an at_most of informational, warning or stop").
				Try(`write match = ["scratch/**"] and at_most = "warning"`)
		}
	}
	patterns := slices.Clone(p.PassThrough)
	for _, c := range p.Readers {
		patterns = append(patterns, c.Match...)
	}
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) {
			return problem.At(cmp.Or(f.PlaceOf(pattern), f.Place("readers")), "%q is not a pattern", pattern).
				Try("use * for any text within a name, and ** for any folders")
		}
	}
	return nil
}
