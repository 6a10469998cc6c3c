package lineage

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/account"
)

// audit makes a gap of any name that nothing explains, if it could be a column of a table in reach, or a table itself.
// The statement has then been misread, by a parser or by the resolver.
func (r *resolver) audit() {
	if r.failure != nil {
		return
	}
	tokens := r.tree.Tokens
	for _, t := range account.Leftovers(tokens, r.dialect, func(offset int) bool { return r.resolved[offset] }) {
		name := t.Name(r.dialect)
		before := tokens.At(tokens.IndexAtOffset(t.Pos) - 1)
		if r.isColumnInReach(name) || before.Is("from", "join") && r.cat.byKey[strings.ToLower(name)] != nil {
			r.fail(int32(t.Pos), "the name %q is not accounted for", t.Text)
			return
		}
	}
}

func (r *resolver) isColumnInReach(name string) bool {
	if slices.ContainsFunc(r.listed, func(listed string) bool { return strings.EqualFold(listed, name) }) {
		return false
	}
	for _, rel := range r.reached {
		if !r.spendWork(1 + len(rel.fields)/8) {
			return false
		}
		if slices.ContainsFunc(rel.fields, func(f *field) bool { return r.answersTo(f, name) }) {
			return true
		}
	}
	return false
}

// noteResolved tells the audit that the name at a location has been looked up.
func (r *resolver) noteResolved(location int32) {
	if 0 <= location && int(location) < len(r.resolved) {
		r.resolved[location] = true
	}
}

// noteListed does the same for a name that the tree has no location for, such as one in USING.
func (r *resolver) noteListed(names ...string) { r.listed = append(r.listed, names...) }
