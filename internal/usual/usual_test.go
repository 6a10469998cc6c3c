package usual

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/testbed"
)

var monday = time.Date(2027, 1, 4, 2, 0, 0, 0, time.UTC)

// shapes give a feed's expected rows on each day.
var shapes = map[string]func(day int) float64{
	"steady":             func(int) float64 { return 2000 },
	"weekly":             func(day int) float64 { return 2000 * []float64{1.2, 1, 1, 1, 0.9, 0.3, 0.2}[day%7] },
	"growing":            func(day int) float64 { return 2000 * math.Pow(1.005, float64(day)) },
	"weekly and growing": func(day int) float64 { return (2000 + 20*float64(day)) * []float64{1, 1, 1, 1, 1, 0.5, 0.5}[day%7] },
}

type year struct{ falseAlarms, halved, missed int }

// add simulates a feed whose rows stray by some share from day to day, and whose column is NULL in about a tenth of them.
func (y *year) add(r *rand.Rand, shape func(int) float64, noise float64) {
	var counts, shares []Point
	for day := range 365 {
		at := monday.AddDate(0, 0, day)
		rows := math.Round(shape(day) * math.Exp(noise*r.NormFloat64()))
		share := 0.1*math.Exp(noise*r.NormFloat64()) + math.Sqrt(0.09/rows)*r.NormFloat64()
		if day >= Enough {
			count := Count(counts, at)
			if !count.Has(rows) || !Share(shares, at, int64(rows)).Has(share) {
				y.falseAlarms++
			}
			y.halved++
			if count.Has(rows / 2) {
				y.missed++
			}
		}
		timeOf := func(p Point) time.Time { return p.At }
		counts, shares = Prune(append(counts, Point{at, rows}), timeOf), Prune(append(shares, Point{at, share}), timeOf)
	}
}

func TestAYearOfDeliveries(t *testing.T) {
	testbed.SkipIfShort(t)
	const feeds = 10
	for _, noise := range []float64{0.02, 0.05, 0.1} {
		for name, shape := range shapes {
			var y year
			for seed := range uint64(feeds) {
				y.add(rand.New(rand.NewPCG(seed, 17)), shape, noise)
			}
			t.Logf("%s, straying by %v: %.1f false alarms a feed; %d of %d halved deliveries missed",
				name, noise, float64(y.falseAlarms)/feeds, y.missed, y.halved)
			if y.falseAlarms >= feeds || y.missed > 0 && noise <= 0.05 {
				t.Errorf("%s, straying by %v: %+v", name, noise, y)
			}
		}
	}
}

func TestALastingChangeIsFollowed(t *testing.T) {
	for name, step := range map[string]time.Duration{"daily": 24 * time.Hour, "at once": 0} {
		var past []Point
		surprises := 0
		for i := range 70 {
			p := Point{monday.Add(time.Duration(i) * step), 2000}
			if i >= 30 {
				p.Value = 500
			}
			if i >= Enough && !Count(past, p.At).Has(p.Value) {
				surprises++
			}
			past = append(past, p)
		}
		if surprises != 3 {
			t.Errorf("%s: %d surprises", name, surprises)
		}
	}
}
