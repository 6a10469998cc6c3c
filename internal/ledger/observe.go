package ledger

import (
	"cmp"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/manifests"
)

const columnConverted = "column-converted"

// A Check is what one completed check saw.
type Check struct {
	Findings []grader.Finding
	// Observations are what the findings were graded from. Those of new findings are kept.
	Observations []grader.Observation
	// Echoes are the drops that the feed's schema has since caught up with. They keep an accepted
	// finding alive, so that a later reader is noticed, and never start one.
	Echoes []grader.Finding
	// Worsened are among the findings, and have values of a kind that no load has had. Having let them through before does not cover those.
	Worsened []grader.Finding
	// HoldAt is the least band that holds the load. None means that nothing does.
	HoldAt grader.Band
	// Looking says that no load follows, so that what a stricter check has held stays held.
	Looking bool
	// Partial says that it was not of the delivery that the feed's findings are of, and so ends none of them.
	Partial bool
	// Manual keeps a held finding held until it is cleared, whether or not it is still seen.
	Manual bool
	// Planned holds the clearances given in advance, by finding ID.
	Planned map[string]Signature
	// Gone is how a hold ends if its findings are no longer seen. It is FixedAtSource if empty.
	Gone Outcome
	At   time.Time
}

// awaitsPerson reports whether a finding stays held until it is cleared, whatever the check saw.
func (c Check) awaitsPerson(r *Finding) bool {
	return r.State == Held && r.Kind != grader.ParentHeld && c.Manual && c.HoldAt != grader.None
}

func (c Check) worsens(s grader.Finding) bool {
	return slices.ContainsFunc(c.Worsened, func(worse grader.Finding) bool { return worse.ID == s.ID })
}

// Observe moves the feed's findings on by one check. If that closes its hold, it returns the hold.
func (f *Feed) Observe(c Check) *Hold {
	seen, current := slices.Clone(c.Findings), f.Current()
	for _, echo := range c.Echoes {
		r := current[echo.ID]
		if r != nil && !r.AcceptedAt.IsZero() {
			seen = append(seen, echo)
		}
	}
	outcome := cmp.Or(c.Gone, FixedAtSource)
	waitsForParent := slices.ContainsFunc(f.Held(), func(r *Finding) bool { return r.Kind == grader.ParentHeld })
	if len(f.Unclearable()) > 0 || waitsForParent { // which may as well have been mended elsewhere
		outcome = Unblocked
	}
	if !c.Partial {
		f.endUnseen(seen, c)
	}
	f.openNew(seen, current, c)
	for _, s := range seen {
		released := current[s.ID].observe(s, c)
		outcome = cmp.Or(released, outcome)
	}
	f.LastCheck = c.At
	return f.updateHold(outcome, nil, c.At)
}

// endUnseen ends the findings that the check no longer sees.
func (f *Feed) endUnseen(seen []grader.Finding, c Check) {
	isSeen := map[string]bool{}
	for _, s := range seen {
		isSeen[s.ID] = true
	}
	awaitsLook := map[[2]string]bool{} // by rule and column, among the earlier ones
	for _, r := range f.Findings {
		sort := [2]string{r.Rule, r.Column}
		if !r.IsRaised() && !isSeen[r.ID] {
			r.Unclearable = false
			if !c.awaitsPerson(r) {
				r.on(gone, c.At)
				r.Repeat = r.Repeat || r.State == Ended && awaitsLook[sort]
			}
		}
		awaitsLook[sort] = awaitsLook[sort] || r.AwaitsLook()
	}
}

// openNew starts an occurrence of each finding that has no current one, or that has outgrown the one that was loaded.
func (f *Feed) openNew(seen []grader.Finding, current map[string]*Finding, c Check) {
	sources := map[string]*grader.Observation{}
	for i, o := range slices.Backward(c.Observations) {
		sources[o.ID(f.Name)] = &c.Observations[i]
	}
	for _, s := range seen {
		earlier := current[s.ID]
		if earlier != nil && !earlier.isOutgrown(s, c) {
			continue
		}
		current[s.ID] = &Finding{State: Open, SeenAt: c.At}
		if earlier != nil {
			earlier.on(gone, c.At)
			current[s.ID].Worsened = !earlier.loadsNoMore(s)
		}
		if o := sources[s.ID]; o != nil {
			current[s.ID].evidence = evidenceOf(*o)
		}
		f.Findings = append(f.Findings, current[s.ID])
	}
}

// observe takes in how a check has graded the finding. If that stops it being held, it says how.
func (f *Finding) observe(s grader.Finding, c Check) Outcome {
	wasHeld := f.State == Held
	heldByFailOn := wasHeld && f.Band < grader.Stop && s.Band >= f.Band && c.HoldAt != grader.None
	convertsAgain := s.Rule == columnConverted && !f.Convertible
	staysHeld := c.awaitsPerson(f) || heldByFailOn && c.Looking
	if s.Band < c.HoldAt && staysHeld {
		f.Unclearable = s.Unclearable
		return ""
	}
	f.reopenIfWorse(s, c)
	f.noteReaders(s)
	if f.State == Open || f.State == Held {
		f.regrade(s, c)
	}
	switch {
	case !wasHeld, f.State == Held, f.isAsBefore(s, c):
		return ""
	case heldByFailOn && f.State == Open:
		return Relaxed
	case convertsAgain:
		return Unblocked
	}
	return Regraded
}

// reopenIfWorse opens a finding that was let through, if it now does more harm than was known then.
func (f *Finding) reopenIfWorse(s grader.Finding, c Check) {
	if f.State == Accepted && f.gainsReader(s) {
		f.reopen(reread, c.At)
		f.Returned = true
	}
	letThrough := f.State == Cleared || f.State == Accepted
	switch {
	case letThrough && f.loadsNoMore(s):
		f.reopen(blocks, c.At)
	case f.State == Cleared && f.Rows == 0 && c.worsens(s): // as nobody was shown such values
		f.reopen(blocks, c.At)
		f.Worsened = true
	}
}

// isOutgrown reports whether a change that was loaded now does more harm. A drop is opened again instead, since its echoes follow it.
func (f *Finding) isOutgrown(s grader.Finding, c Check) bool {
	return f.State == Accepted && !f.isDrop() && (f.loadsNoMore(s) || c.worsens(s))
}

func (f *Finding) loadsNoMore(s grader.Finding) bool {
	convertsNoMore := f.Rule == columnConverted && s.Rule != f.Rule && s.Band > f.Band
	return s.Unclearable && !f.Unclearable || convertsNoMore
}

// isAsBefore reports whether a finding that was opened again for its new values has lost them.
func (f *Finding) isAsBefore(s grader.Finding, c Check) bool {
	return f.Worsened && !c.worsens(s) && !s.Unclearable && !c.awaitsPerson(f)
}

// reopen forgets the finding's grade, its answers, and who was told.
func (f *Finding) reopen(e event, now time.Time) {
	f.on(e, now)
	*f = Finding{Seq: f.Seq, State: f.State, SeenAt: f.SeenAt, AcceptedAt: f.AcceptedAt, Aftermath: f.Aftermath}
}

func (f *Finding) regrade(s grader.Finding, c Check) {
	f.Finding = s
	if f.Returned && !s.Unclearable {
		f.Band = min(s.Band, grader.Warning)
		f.Note = "This drop was accepted earlier, and has since gained a reader."
	}
	if f.isAsBefore(s, c) {
		f.Band = grader.Informational
		f.Note = "This was let through earlier, and the values that held it again have gone."
	}
	plan, planned := c.Planned[s.ID]
	switch {
	case planned:
		f.on(stops, c.At)
		f.on(clears, c.At)
		f.Clearance = &plan
	case c.HoldAt != grader.None && f.Band >= c.HoldAt:
		f.on(stops, c.At)
	default:
		f.on(passes, c.At)
	}
}

func (f *Finding) gainsReader(now grader.Finding) bool {
	return f.isDrop() && slices.ContainsFunc(now.Consumers, func(reader grader.Reader) bool {
		return !slices.ContainsFunc(f.Consumers, func(known grader.Reader) bool { return known.Name == reader.Name })
	})
}

func (f *Finding) noteReaders(now grader.Finding) {
	f.StillRead, f.StillReadBy = now.Kind == manifests.Dropped && now.Rule == "read-column-dropped", nil
	for _, reader := range now.Consumers {
		if f.StillRead && !slices.Contains(f.StillReadBy, reader.Name) {
			f.StillReadBy = append(f.StillReadBy, reader.Name)
		}
	}
}
