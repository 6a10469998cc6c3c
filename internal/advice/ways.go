package advice

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/tomlfile"
	"github.com/feedgate/feedgate/manifests"
)

func (a adviser) ways(ctx context.Context, f *ledger.Finding) (ways []Way) {
	if command := oncall.MendCommand(a.policy, a.state, []*ledger.Finding{f}); command != "" {
		what := fmt.Sprintf("Load it as %s, for as long as every value survives.", f.From)
		if f.RenamedTo != "" {
			what = fmt.Sprintf("Load %s as %s.", f.RenamedTo, f.Column)
		}
		ways = append(ways, Way{What: what, Command: command})
	}
	switch {
	case a.settings.Source == (config.Source{}): // a watched table has no load to mend
	case f.Kind == manifests.Dropped:
		ways = append(ways, a.waysFromDrop(ctx, f)...)
	case f.Kind == manifests.Added && oncall.TakesMends(a.policy, a.state):
		ignore := "ignore = " + tomlfile.List(append(slices.Clone(a.settings.Ignore), f.Column))
		ways = append(ways, Way{What: a.inPolicy("Keep it out of the target"), Policy: []string{ignore}})
	case f.Kind.ChangesType():
		ways = append(ways, a.waysFromPlaceholders(f)...)
		ways = append(ways, a.waysFromRetyping(ctx, f)...)
	case a.settings.CanAppend():
		ways = append(ways, a.waysFromKept(f)...)
		ways = append(ways, a.waysFromRows(f)...)
	}
	if a.state.Stuck != nil {
		what := "Have a corrected " + a.state.Stuck.Name + " sent under the same name, or go on without that file."
		ways = append(ways, Way{What: what, Command: a.policy.ClearCommand(a.state.Name, "--discard")})
	}
	return append(ways, Way{What: f.WhatToDo()})
}

func (a adviser) waysFromDrop(ctx context.Context, f *ledger.Finding) (ways []Way) {
	if f.RenamedTo != "" {
		ways = append(ways, Way{
			What:   a.inPolicy(fmt.Sprintf("Map %s to %s", f.RenamedTo, f.Column)),
			Policy: []string{table("renames", a.settings.Renames, f.RenamedTo, f.Column)},
		})
		if statement := a.renameInTarget(ctx, f); statement != "" {
			ways = append(ways, Way{What: "Rename it in the target, and in each of its readers.", SQL: []string{statement}})
		}
		return ways
	}
	if slices.ContainsFunc(a.state.Findings, func(r *ledger.Finding) bool { return r.Kind == manifests.Added && r.State == ledger.Open }) {
		ways = append(ways, Way{
			What:   a.inPolicy("If one of the new columns has taken its place, map that to " + f.Column),
			Policy: []string{table("renames", a.settings.Renames, "THE NEW NAME", f.Column)},
		})
	}
	return append(ways, Way{
		What:   a.inPolicy("Compute it from the columns that do arrive"),
		Policy: []string{table("casts", a.settings.Casts, f.Column, yourSQL)},
	})
}

// waysFromPlaceholders is for a file whose misfits are words such as N/A, which may only mean that there is no value.
func (a adviser) waysFromPlaceholders(f *ledger.Finding) []Way {
	isValue := func(sample string) bool { return strings.ContainsAny(sample, "0123456789…") }
	if a.settings.Source.File == "" || len(f.Samples) == 0 || slices.ContainsFunc(f.Samples, isValue) {
		return nil
	}
	nulls := a.settings.Nulls
	if nulls == nil {
		nulls = []string{"NULL", `\N`} // which the key would replace
	}
	what := a.inPolicy("If such a word means that there is no value, load it as NULL")
	return []Way{{What: what, Policy: []string{"nulls = " + tomlfile.List(slices.Concat(nulls, f.Samples))}}}
}

// waysFromRetyping offers append no CAST, which would hide from the round trip whatever it rounded.
func (a adviser) waysFromRetyping(ctx context.Context, f *ledger.Finding) []Way {
	what, cast := "Put its values right", yourSQL
	switch {
	case f.Rows > 0: // which are the values that a CAST would refuse, or spoil
	case !oncall.TakesMends(a.policy, a.state):
		what, cast = "Cast it back", fmt.Sprintf("CAST(%s AS %s)", a.inSQL(ctx, f.Column), f.From)
	case f.Convertible:
		what, cast = "Say the same", a.inSQL(ctx, f.Column)
	}
	what = a.inPolicy(what)
	if cast == yourSQL && a.targetIsSQLite(ctx, f.Column) {
		what += " Use no CAST and no arithmetic, by which SQLite would quietly make a number of any text."
	}
	ways := []Way{{What: what, Policy: []string{table("casts", a.settings.Casts, f.Column, cast)}}}
	hasItsOwnSQL := func(other *ledger.Finding) bool {
		return other.Kind == grader.Refused && other.Column == f.Column && strings.Contains(other.Fix, "ALTER ")
	}
	if oncall.Joins(f) == nil && slices.ContainsFunc(a.state.Held(), hasItsOwnSQL) { // for a type that holds the old rows too
		return ways
	}
	return append(ways, a.retypeTargets(ctx, f))
}

const yourSQL = "SQL OVER THE ARRIVING ROW"

func (a adviser) waysFromKept(f *ledger.Finding) []Way {
	k := a.state.LastTried()
	if k == nil || f.Kind != grader.Repeated && f.Kind != grader.AlreadyLoaded {
		return nil
	}
	what := "If all the rows of load " + k.LoadID + " are in the target or will come again, give up the copy that was kept."
	return []Way{{What: what, Command: a.policy.ClearCommand(a.state.Name, "--discard", "--load-id", k.LoadID)}}
}

func (a adviser) waysFromRows(f *ledger.Finding) (ways []Way) {
	repeatsKeys := f.Kind == grader.DuplicateKey || f.Kind == grader.AlreadyLoaded
	if repeatsKeys && a.settings.NewestBy == "" {
		lines := []string{`mode = "merge"`, `newest_by = "THE COLUMN THAT SAYS WHICH IS NEWEST"  # if keys repeat, or come out of order`}
		if a.settings.Merges() {
			lines = lines[1:]
		}
		ways = append(ways, Way{What: a.inPolicy("Keep the newest row of each key"), Policy: lines})
	}
	canReject := f.Kind == grader.DuplicateKey || f.Kind == grader.MissingValue || f.Rejectable
	if canReject && a.settings.Rejects.Table == "" || f.Kind == grader.TooManyRejects {
		name := cmp.Or(a.settings.Rejects.Table, a.settings.Target.Table+"_rejects")
		most := max(2*f.Rows, 10) // as a repeat takes its first copy along
		line := fmt.Sprintf("rejects = { table = %s, most = %d }", tomlfile.Text(name), most)
		ways = append(ways, Way{What: a.inPolicy("Set those rows aside, and load the others,"), Policy: []string{line}})
	}
	return ways
}

func (a adviser) inPolicy(action string) string {
	where := fmt.Sprintf("under [feeds.%s] in %s.", tomlfile.Key(a.state.Name), a.policy.File)
	if !oncall.TakesMends(a.policy, a.state) {
		return action + " in the program that loads, and say so " + where
	}
	return action + " " + where
}

// table writes a key's inline table with one more entry, so that it can take the place of the line that is there.
func table(name string, has map[string]string, column, value string) string {
	entries := map[string]string{}
	maps.Copy(entries, has)
	entries[column] = value
	return name + " = " + tomlfile.Inline(entries, tomlfile.Text)
}
