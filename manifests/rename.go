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
	candidates := renameCandidates(after, partner, added)
	for i, old := range before.Columns {
		if partner[i] >= 0 {
			continue
		}
		for _, j := range candidates(i, old.Name) {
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

// mostPairs is how many dropped and added columns are all compared with each other.
const mostPairs = 10_000

// renameCandidates says which added columns a dropped one is compared with. Among very many, those are the ones
// in its place, and one that has its letters.
func renameCandidates(after Table, partner, added []int) func(dropped int, name string) []int {
	if dropped := len(partner) - (len(after.Columns) - len(added)); dropped*len(added) <= mostPairs {
		return func(int, string) []int { return added }
	}
	letters := func(name string) string { return strings.Join(wordsOf(name), "") }
	byLetters := map[string]int{}
	for _, j := range added {
		byLetters[letters(after.Columns[j].Name)] = j
	}
	return func(i int, name string) []int {
		found := []int{i}
		if i > 0 {
			found = append(found, partner[i-1]+1)
		}
		if j, ok := byLetters[letters(name)]; ok {
			found = append(found, j)
		}
		return slices.DeleteFunc(found, func(j int) bool { _, isAdded := slices.BinarySearch(added, j); return !isAdded })
	}
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// nameLikeness is 3 for a respelling, 2 for a shared word that says something, and otherwise 0.
func nameLikeness(a, b string) int {
	as, bs := wordsOf(a), wordsOf(b)
	a, b = strings.Join(as, ""), strings.Join(bs, "")
	if problem.Distance(a, b)*4 <= min(len(a), len(b)) {
		return 3
	}
	if slices.ContainsFunc(as, func(w string) bool { return len(w) > 3 && slices.Contains(bs, w) }) {
		return 2
	}
	return 0
}
