// Package usual says what to expect of a measure, such as a feed's number of rows, from its own past. Start with [Expect].
//
// It goes by medians, so one odd delivery moves nothing, and a lasting change is followed by the third. It is pure.
package usual

import (
	"math"
	"slices"
	"time"
)

// A Point is one measurement. Its time is in the zone whose weekdays count.
type Point struct {
	At    time.Time
	Value float64
}

// Enough is the fewest points from which anything is expected.
const Enough = 10

const (
	levelPoints  = 5 // the latest, which say where the level is now
	sureOfDay    = 3 // weeks, after which a weekday's own pattern is trusted
	keptPerDay   = 8
	keptOfLatest = 20
)

// An Expectation is where the next value should lie, and how far values have strayed from that.
type Expectation struct {
	Low, High float64 // which differ only while it is unsure whether the weekday matters
	Spread    float64 // like a standard deviation
}

// Expect is given at least [Enough] points, oldest first.
func Expect(past []Point, at time.Time) Expectation {
	effects := weekdayEffects(past)
	var ofDay [7]float64
	for day := range ofDay {
		ofDay[day] = median(effects[day])
	}
	plain := make([]float64, len(past))
	for i, p := range past {
		plain[i] = p.Value - ofDay[p.At.Weekday()]
	}
	var errors []float64
	for i := 1; i < len(plain); i++ {
		errors = append(errors, math.Abs(plain[i]-median(plain[max(0, i-levelPoints):i])))
	}
	const toDeviation = 1.4826 // from the median of absolute errors, were they normal
	level, today := median(plain[len(plain)-levelPoints:]), effects[at.Weekday()]
	e := Expectation{Low: level + median(today), High: level + median(today), Spread: toDeviation * median(errors)}
	if len(today) < sureOfDay {
		e.Low, e.High = min(e.Low, level), max(e.High, level)
	}
	return e
}

// weekdayEffects compares each point with the week around it, which takes out growth and changes of level.
func weekdayEffects(past []Point) (effects [7][]float64) {
	const week = 7 * 24 * time.Hour
	since, span := make([]time.Duration, len(past)), past[len(past)-1].At.Sub(past[0].At)
	for i, p := range past {
		since[i] = p.At.Sub(past[0].At)
	}
	var around []float64
	for i, p := range past {
		middle := since[i]
		if span > week { // a week that is cut short would be mostly a weekend
			middle = min(max(middle, week/2), span-week/2)
		}
		around = around[:0]
		for j, other := range past {
			if (since[j]-middle).Abs() <= week/2 || j == i {
				around = append(around, other.Value)
			}
		}
		effects[p.At.Weekday()] = append(effects[p.At.Weekday()], p.Value-median(around))
	}
	return effects
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := append(make([]float64, 0, 128), values...) // which stays on the stack
	slices.Sort(sorted)
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// Prune keeps the latest items, and the latest of each weekday, so that a feed that comes hourly still has its weekends.
func Prune[T any](items []T, at func(T) time.Time) (kept []T) {
	var ofDay [7]int
	for i, item := range slices.Backward(items) {
		day := at(item).Weekday()
		ofDay[day]++
		if ofDay[day] <= keptPerDay || len(items)-i <= keptOfLatest {
			kept = append(kept, item)
		}
	}
	slices.Reverse(kept)
	return kept
}
