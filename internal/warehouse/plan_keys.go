package warehouse

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

// assignedFrom returns what a column of the stage goes into, or nil.
func (p *Plan) assignedFrom(source string) *assignment {
	i := slices.IndexFunc(p.assignments, func(a assignment) bool { return a.source == source })
	if i < 0 || source == "" {
		return nil
	}
	return &p.assignments[i]
}

// keyColumns returns nil unless every part of the key loads.
func (p *Plan) keyColumns() (key []assignment) {
	for _, name := range p.job.Key {
		a := p.assignedFrom(name)
		if a == nil {
			return nil
		}
		key = append(key, *a)
	}
	return key
}

func (p *Plan) newestBy() *assignment {
	if i := p.job.Source.Find(p.job.Settings.NewestBy); i >= 0 {
		return p.assignedFrom(p.job.Source.Columns[i].Name)
	}
	return nil
}

// sameKey compares the key that arrives with the target's. A NULL part equals another, but a key with no part at all equals none.
func (p *Plan) sameKey(ours, theirs []string) string {
	var same []string
	for i, a := range p.keyColumns() {
		same = append(same, ours[i]+" = "+theirs[i])
		if len(ours) > 1 && p.mayBeNull(a) { // as this is much slower
			same[i] += fmt.Sprintf(" OR %s IS NULL AND %s IS NULL", ours[i], theirs[i])
		}
	}
	return sqltext.AllOf(append(same, sqltext.AnyValue(ours))...)
}

// countLoadedKeys goes by the types that the target will have once it is widened.
func (p *Plan) countLoadedKeys(s loadSession) error {
	key := p.keyColumns()
	if !p.job.CountsKeys || key == nil || slices.ContainsFunc(key, p.isNew) {
		return nil
	}
	if readable, err := s.probe(p.job, nil, s.Dialect.QuoteName(p.job.Target)+" WHERE 1 = 0"); err != nil || readable.found() {
		p.Notes = append(p.Notes, "The keys that the target has already were not looked for: "+readable.failure+".")
		return err
	}
	var ours, theirs []string
	for _, a := range key {
		ours = append(ours, s.loader.AsStored(a.Value, a.Type))
		theirs = append(theirs, s.Dialect.Quote(a.Name))
		if a.Type != typeOf(p.target, a.Name) {
			theirs[len(theirs)-1] = s.loader.AsStored(s.Dialect.Quote(a.Name), a.Type)
		}
	}
	named, names := numbered(theirs, "feedgate_key")
	keys := fmt.Sprintf("SELECT %s FROM %s", named, s.Dialect.QuoteName(p.job.Target))
	isLoaded := fmt.Sprintf("(%s) IN (%s)", sqltext.List(ours), keys)
	if len(key) > 1 && slices.ContainsFunc(key, p.mayBeNull) {
		isLoaded = fmt.Sprintf("EXISTS (SELECT 1 FROM (%s) t WHERE %s)", keys, p.sameKey(ours, names))
	}
	return p.tallyKeys(&p.AlreadyLoaded, s, p.rows.loading()+" WHERE "+isLoaded)
}

func (p *Plan) isNew(a assignment) bool { return p.target.Find(a.Name) < 0 }

// mayBeNull is false if the check has shown a value to be there in every row.
func (p *Plan) mayBeNull(a assignment) bool {
	found := p.job.Columns[a.source]
	return found == nil || found.Nulls.Count > 0 || p.job.Checked.Where != ""
}
