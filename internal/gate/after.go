package gate

import (
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/manifests"
)

// behindParents adds to a result the feeds that it comes after and that have stopped. Those of the same run come before it.
func (o Observed) behindParents(p *config.Policy, r observe.Result, earlier []*FeedVerdict) observe.Result {
	if r.Files.Absent {
		return r
	}
	for _, parent := range r.Settings.After {
		why := o.whyStopped(p, parent, earlier)
		if isKept := r.Append != nil && r.Append.Kept.Digest != ""; why == "" && isKept && o.hasKeptToLoad(parent) {
			why = "has kept deliveries to load first"
		}
		if why != "" {
			waits := r.Usage.Observe(manifests.Change{Kind: grader.ParentHeld})
			waits.Delivery, waits.Detail = parent, "it comes after "+parent+", which "+why
			r.Observations = append(slices.Clip(r.Observations), waits)
		}
	}
	return r
}

func (o Observed) whyStopped(p *config.Policy, feed string, earlier []*FeedVerdict) string {
	state := o.Recalled.States[feed]
	isHeld := state.Hold != nil
	isUnchecked := state.Failure != nil && p.Feeds[feed].Enforce.On()
	hasFailed := state.LoadFailure != nil
	if i := slices.IndexFunc(earlier, func(v *FeedVerdict) bool { return v.Feed == feed }); i >= 0 {
		isHeld = earlier[i].Action == Hold
		isUnchecked = isHeld && earlier[i].Err != nil
		hasFailed = false // as its load runs again with this one's
	}
	switch {
	case isUnchecked:
		return "could not be checked"
	case isHeld:
		return "is held"
	case hasFailed:
		return "failed to load"
	case slices.Contains(o.Stopped, feed): // in a dry run, which records nothing
		return "did not load"
	}
	return ""
}

func (o Observed) hasKeptToLoad(feed string) bool {
	isDue := func(k ledger.Kept) bool { return !k.Overtaken }
	return !slices.Contains(o.Passed, feed) && slices.ContainsFunc(o.Recalled.States[feed].Waiting(), isDue)
}
