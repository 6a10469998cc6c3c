package observe

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/usual"
	"github.com/feedgate/feedgate/internal/words"
)

// seeVolume holds a delivery's rows and NULLs against those of the feed's earlier ones. What is empty has rules of its own.
func seeVolume(a answer, now time.Time) (seen Seen) {
	if a.Delivery.Profile == nil || a.Delivery.Profile.Rows == 0 || !a.Settings.RowChecks.On() {
		return seen
	}
	today := ledger.Volume{Delivery: a.Delivery.ID, At: now, Rows: a.Delivery.Profile.Rows, Nulls: map[string]int64{}}
	past := a.Memory.Volumes
	isToday := func(v ledger.Volume) bool { return v.Delivery == today.Delivery }
	if i := slices.IndexFunc(past, isToday); i >= 0 { // a retry is held against what it was then
		past, today.At = past[:i], past[i].At
	}
	seen.add(a.seeRowCount(past, today))
	for _, c := range a.columns() {
		if a.isRead(c.Name) {
			today.Nulls[c.Name] = c.found.Nulls.Count
			seen.add(a.seeNullRate(past, today, c))
		}
	}
	seen.update(always, func(m *ledger.Memory) {
		if !slices.ContainsFunc(m.Volumes, isToday) {
			m.Volumes = usual.Prune(append(slices.Clip(m.Volumes), today), func(v ledger.Volume) time.Time { return v.At })
		}
	})
	return seen
}

func (a answer) seeRowCount(past []ledger.Volume, today ledger.Volume) (seen Seen) {
	if len(past) < usual.Enough {
		return seen
	}
	var points []usual.Point
	for _, v := range past {
		points = append(points, usual.Point{At: v.At, Value: float64(v.Rows)})
	}
	count := float64(today.Rows)
	if expected := usual.Count(points, today.At); !expected.Has(count) {
		detail := fmt.Sprintf("the delivery has %s, where %s to %s are usual",
			words.Count(today.Rows, "row"), words.Number(int64(math.Ceil(expected.Low))), words.Number(int64(expected.High)))
		seen.observe(a.observation(grader.RowCount, "", detail, rows.Tally{Count: int64(math.Ceil(expected.Distance(count)))}))
	}
	return seen
}

func (a answer) seeNullRate(past []ledger.Volume, today ledger.Volume, c column) (seen Seen) {
	var points []usual.Point
	for _, v := range past {
		if nulls, wasRead := v.Nulls[c.Name]; wasRead {
			points = append(points, usual.Point{At: v.At, Value: float64(nulls) / float64(v.Rows)})
		}
	}
	nulls := c.found.Nulls.Count
	isEmptied := nulls == today.Rows && nulls >= a.Settings.MinRows
	if len(points) < usual.Enough || isEmptied || a.lacksValues(c) {
		return seen
	}
	share := float64(nulls) / float64(today.Rows)
	if expected := usual.Share(points, today.At, today.Rows); !expected.Has(share) {
		detail := fmt.Sprintf("is NULL in %.3g%% of %s, where %.0f%% to %.0f%% is usual",
			100*share, words.Count(today.Rows, "row"), 100*expected.Low, 100*expected.High)
		beyond := rows.Tally{Count: int64(math.Ceil(expected.Distance(share) * float64(today.Rows)))}
		seen.observe(a.observation(grader.NullRate, c.Name, detail, beyond))
	}
	return seen
}
