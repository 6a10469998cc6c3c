package usual

import (
	"math"
	"time"
)

// A Range is the values that are no surprise.
type Range struct{ Low, High float64 }

// Has reports whether a value is in it.
func (r Range) Has(value float64) bool { return r.Low <= value && value <= r.High }

// Distance is how far outside it a value lies.
func (r Range) Distance(value float64) float64 { return max(r.Low-value, value-r.High, 0) }

// deviations is how far a value must be from what is expected. By chance, a daily feed gets there once in many years.
const deviations = 4.5

func transformed(past []Point, f func(float64) float64) []Point {
	out := make([]Point, len(past))
	for i, p := range past {
		out[i] = Point{p.At, f(p.Value)}
	}
	return out
}

// Count is the range for a number of rows. It goes by ratios, and always allows a third fewer or three quarters more.
func Count(past []Point, at time.Time) Range {
	e := Expect(transformed(past, math.Log), at)
	byChance := 1 / math.Sqrt(math.Exp(e.Low)) // which is much for a few rows, however steady they have been
	margin := deviations * max(e.Spread, byChance)
	if isRegular := max(e.Spread, byChance) < 0.15; isRegular { // then a few noisy days must not hide half a delivery
		margin = min(margin, math.Log(1.55))
	}
	return Range{math.Exp(e.Low - max(margin, math.Log(1.5))), math.Exp(e.High + max(margin, math.Log(1.75)))}
}

// Share is the range for a share of some rows, such as those that are NULL. It goes by an angle, on which chance is alike for all shares.
func Share(past []Point, at time.Time, rows int64) Range {
	const leastMargin = 0.25 // from none to 6%, or from 10% to 29%
	e := Expect(transformed(past, func(share float64) float64 { return math.Asin(math.Sqrt(share)) }), at)
	byChance := 1 / (2 * math.Sqrt(float64(rows)))
	margin := max(deviations*max(e.Spread, byChance), leastMargin)
	shareAt := func(angle float64) float64 { return math.Pow(math.Sin(min(max(angle, 0), math.Pi/2)), 2) }
	return Range{shareAt(e.Low - margin), shareAt(e.High + margin)}
}
