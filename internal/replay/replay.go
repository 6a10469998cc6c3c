// Package replay runs past changes through a policy: those in the ledger, in a file, or between dated snapshots.
// Start with [Run], which writes nothing and alerts nobody. [Mark] records what a change did.
package replay

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/internal/workspace"
)

// A List says which referenced-column list the grades use.
type List string

// The lists.
const (
	Today List = "today"
	Then  List = "then" // as the ledger recorded it with each change
)

// Options are the choices for one replay.
type Options struct {
	History      string    // a file or a folder; the ledger if empty
	Since, Until time.Time // Until is not included; either may be zero
	List         List      // Then for the ledger, and otherwise Today, if empty
	Against      string    // another policy file
}

// A Result is a replay, with the disagreements first.
type Result struct {
	Version  int            `json:"version"`
	List     List           `json:"references"`
	Summary  grader.Summary `json:"summary"`
	Sentence string         `json:"sentence"`
	Against  *Other         `json:"against,omitempty"`
	Changes  []Change       `json:"changes"` // with Against, only those that the policies grade differently
}

// An Other is how the other policy did.
type Other struct {
	Policy   string         `json:"policy"`
	Summary  grader.Summary `json:"summary"`
	Sentence string         `json:"sentence"`
}

// A Change is one row of a replay.
type Change struct {
	grader.Replayed
	Against *grader.Band `json:"against,omitempty"`
}

// Run replays a history.
func Run(ctx context.Context, w workspace.Workspace, o Options) (*Result, error) {
	r := &Result{Version: 1, List: cmp.Or(o.List, Then), Changes: []Change{}}
	if o.History != "" {
		if o.List == Then {
			return nil, problem.New("only the ledger has the referenced list of the time").Try("leave out --refs, or the history")
		}
		r.List = Today
	}
	p, history, err := gather(ctx, w, o, r.List)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(history, func(a, b grader.Past) int { return a.At.Compare(b.At) })
	replayed, summary := p.Replay(history)
	r.Summary, r.Sentence = summary, sentence(summary)
	for _, each := range replayed {
		each.At = p.In(each.At)
		r.Changes = append(r.Changes, Change{Replayed: each})
	}
	if o.Against != "" {
		if err := r.compare(p, o.Against, history); err != nil {
			return nil, err
		}
	}
	rank := map[grader.Disagreement]int{grader.Missed: -2, grader.FalseStop: -1}
	slices.SortStableFunc(r.Changes, func(a, b Change) int { return rank[a.Disagreement] - rank[b.Disagreement] })
	return r, nil
}

// gather returns the changes with their readers, and the policy that knows all their feeds.
func gather(ctx context.Context, w workspace.Workspace, o Options, list List) (_ *config.Policy, history []grader.Past, err error) {
	info, _ := os.Stat(o.History)
	switch {
	case o.History == "":
		w.Policy, history, err = fromLedger(ctx, w)
	case info != nil && info.IsDir():
		history, err = fromFolder(ctx, w, o.History)
		list = Then // the snapshots were compared with today's SQL already
	default:
		history, err = fromFile(w.Policy, o.History)
	}
	history = slices.DeleteFunc(history, func(c grader.Past) bool { return !o.covers(c.At) })
	if err == nil && list == Today {
		err = withTodaysReaders(ctx, w, history)
	}
	return w.Policy, history, err
}

func (o Options) covers(at time.Time) bool {
	return !at.Before(o.Since) && (o.Until.IsZero() || at.Before(o.Until))
}

// compare keeps the changes that another policy grades differently. Only its grading keys count.
func (r *Result) compare(p *config.Policy, file string, history []grader.Past) error {
	other, err := config.Load(file)
	if err != nil {
		return err
	}
	replayed, summary := other.WithWatched(p.Watched).Replay(history)
	for i, each := range replayed {
		r.Changes[i].Against = &each.Band
	}
	r.Against = &Other{file, summary, sentence(summary)}
	r.Changes = slices.DeleteFunc(r.Changes, func(c Change) bool { return c.Band == *c.Against })
	return nil
}

// sentence sums up a replay. Without the gate every change interrupts someone, and with it only a Stop does.
func sentence(s grader.Summary) string {
	if s.Changes == 0 {
		return "There is no change to replay."
	}
	text := words.Count(s.Changes, "interruption") + words.Pick(s.Changes, " becomes ", " become ") + words.Number(s.Stop)
	switch {
	case s.Incidents == 0:
		return text + "; no incident is on record."
	case s.Missed > 0:
		return fmt.Sprintf("%s, but %d of %s would be missed.", text, s.Missed, words.Count(s.Incidents, "incident"))
	case s.Incidents == 1:
		return text + ", and the incident is still caught."
	case s.Incidents == 2:
		return text + ", and both incidents are still caught."
	}
	return fmt.Sprintf("%s, and all %d incidents are still caught.", text, s.Incidents)
}
