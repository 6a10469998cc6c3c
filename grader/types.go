package grader

import (
	"slices"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// widensResults reports whether the same values, in the wider type, would give a reader other results.
func (f facts) widensResults() bool {
	from, to := f.From, f.To
	engine := dialect.Of(to.Dialect()).Types
	gainsFraction := from.Family == manifests.Integer && to.Family != manifests.Integer
	switch {
	case !f.is(manifests.Widened) || !f.read:
		return false
	case from.Family == manifests.Date, from.Family == manifests.Float: // which gain a time of day, or digits
		return true
	case from.IsPadded() && !to.IsPadded() && engine.ShowsPadding:
		return true
	case from.Family == manifests.Enum && to.Family == manifests.Text:
		return f.mayBeRead(func(r lineage.Reference) bool { return r.Roles&lineage.Order != 0 })
	case gainsFraction && engine.DividesIntegers && f.mayBeRead(in(lineage.InDivision)):
		return true
	case from.Family == manifests.Integer && from.Size < to.Size && to.Size == 64 && engine.SumsBigintsAsDecimals:
		return slices.ContainsFunc(f.Readers, in(lineage.InDivision|lineage.InSum))
	}
	return to.Scale > from.Scale && slices.ContainsFunc(f.Readers, in(lineage.InText))
}

func in(how lineage.How) func(lineage.Reference) bool {
	return func(r lineage.Reference) bool { return r.How&how == how }
}

// mayBeRead is true too of a reader whose SQL is not known.
func (f facts) mayBeRead(so func(lineage.Reference) bool) bool {
	return f.AssumedRead || slices.ContainsFunc(f.Readers, func(r lineage.Reference) bool { return !r.Certain || so(r) })
}

// losesValues reports whether the source may have rounded or cut what arrives, to fit its new type.
func (f facts) losesValues() bool {
	loss := manifests.LossBetween(f.From, f.To)
	return f.Kind.ChangesType() && f.read && (loss == manifests.LosesDetail || loss == manifests.LosesAtLimit && !f.WithinLimit)
}

// isRetyped reports whether a type has changed in a way that the target will have, or that no conversion covers.
func (f facts) isRetyped() bool { return f.Kind.ChangesType() && !f.FitsTarget && !f.converted }

// couldBeConverted reports whether column-converted takes the place of the retyping's finding, if that rule is on.
func (f facts) couldBeConverted() bool {
	matters := f.is(manifests.Retyped) || f.widensResults()
	return f.Converted && f.read && (f.AskedToConvert || matters && !f.joinKey)
}
