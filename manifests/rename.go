package manifests

import (
	"slices"
	"strings"
	"unicode"

	"github.com/feedgate/feedgate/internal/problem"
)

// guessRenames gives each dropped column at most one added column that looks like it.
// The types must be compatible, and either the place or the name must be alike.
func guessRenames(before, after Table, partner, added []int) map[int]string {
	type guess struct{ dropped, added, score int }
	var guesses []guess
	for i, old := range before.Columns {
		if partner[i] >= 0 {
			continue
		}
		for _, j := range added {
			now := after.Columns[j]
			score := nameLikeness(old.Name, now.Name)
			if i == j || i > 0 && j > 0 && partner[i-1] == j-1 {
				score += 2
			}
			// A file's new column has only a guessed type, which says little.
			compatible := Compare(old.Type, now.Type) != Retyped || after.Dialect == "" && score > 2
			if compatible && score >= 2 {
				guesses = append(guesses, guess{i, j, score})
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return b.score - a.score })
	renamed := map[int]string{}
	taken := map[int]bool{}
	for _, g := range guesses {
		if renamed[g.dropped] == "" && !taken[g.added] {
			renamed[g.dropped] = after.Columns[g.added].Name
			taken[g.added] = true
		}
	}
	return renamed
}

// nameLikeness is 3 for a respelling, 2 for a shared word that says something, and otherwise 0.
func nameLikeness(a, b string) int {
	words := func(s string) []string {
		return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	as, bs := words(a), words(b)
	a, b = strings.Join(as, ""), strings.Join(bs, "")
	if problem.Distance(a, b)*4 <= min(len(a), len(b)) {
		return 3
	}
	if slices.ContainsFunc(as, func(w string) bool { return len(w) > 3 && slices.Contains(bs, w) }) {
		return 2
	}
	return 0
}
