// Package advice lists the ways forward from each finding that holds a feed. It changes nothing. Start with [For].
package advice

import (
	"cmp"
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/workspace"
)

// Advice is what fix prints.
type Advice struct {
	Version int    `json:"version"`
	Feeds   []Feed `json:"feeds"`
}

// A Feed is the advice on one feed. It has no findings unless it is held.
type Feed struct {
	Feed     string          `json:"feed"`
	Findings []Finding       `json:"findings"`
	Failure  *ledger.Failure `json:"failure,omitempty"`   // why it cannot be checked or loaded
	Mend     string          `json:"mend,omitempty"`      // the one command for all the mends, if there are several
	Clear    string          `json:"clear,omitempty"`     // the command that lets all of them through as they are
	LoadKept string          `json:"load_kept,omitempty"` // the command for afterwards, if deliveries are kept
}

// A Finding is a held one with its ways forward, the safest first.
type Finding struct {
	grader.Finding
	Ways []Way `json:"ways"`
}

// A Way is a sentence, and whatever there is to paste for it.
type Way struct {
	What    string   `json:"what"`
	Command string   `json:"command,omitempty"`
	Policy  []string `json:"policy,omitempty"` // lines for the feed's table
	SQL     []string `json:"sql,omitempty"`
}

// An adviser looks at one held feed.
type adviser struct {
	policy   *config.Policy
	finder   *locate.Finder
	settings config.Feed
	state    *ledger.Feed
	held     []*ledger.Feed // all that are, this one too
}

// For reads the ledger, and the warehouse only for the SQL that would change a target.
func For(ctx context.Context, w workspace.Workspace, patterns []string) (*Advice, error) {
	var names []string
	var held []*ledger.Feed
	var failures map[string]*ledger.Failure
	err := w.WithLedger(ctx, workspace.ReadOnly, func(s oncall.Service) (err error) {
		if names, err = s.Select(ctx, patterns); err != nil {
			return err
		}
		all := slices.Compact(slices.Sorted(slices.Values(append(w.Policy.FeedNames(), names...))))
		held, failures, err = troubledFeeds(ctx, s.Ledger, all)
		return err
	})
	if err != nil {
		return nil, err
	}
	finder := locate.ForFeeds(w.Policy, w.Log, w.Policy.FeedNames()...)
	defer finder.Close()
	advice := &Advice{Version: 1, Feeds: []Feed{}}
	for _, name := range names {
		feed := Feed{Feed: name, Findings: []Finding{}}
		if i := slices.IndexFunc(held, func(f *ledger.Feed) bool { return f.Name == name }); i >= 0 {
			feed = adviser{w.Policy, finder, w.Policy.Feeds[name], held[i], held}.advise(ctx)
		}
		feed.Failure = failures[name]
		advice.Feeds = append(advice.Feeds, feed)
	}
	return advice, nil
}

func troubledFeeds(
	ctx context.Context, l *ledger.Ledger, names []string,
) (held []*ledger.Feed, failures map[string]*ledger.Failure, err error) {
	failures = map[string]*ledger.Failure{}
	err = l.View(ctx, func(tx *ledger.Tx) error {
		for _, name := range names {
			f, err := tx.BriefFeed(name)
			if err == nil && f.Hold != nil {
				f, err = tx.Feed(name)
				held = append(held, f)
			}
			if err != nil {
				return err
			}
			failures[name] = cmp.Or(f.Failure, f.LoadFailure)
		}
		return nil
	})
	return held, failures, err
}

func (a adviser) advise(ctx context.Context) Feed {
	feed := Feed{Feed: a.state.Name, Clear: oncall.ClearCommand(a.policy, a.state)}
	current := a.state.Current()
	for _, f := range oncall.Findings(a.state.Held()) {
		feed.Findings = append(feed.Findings, Finding{f, a.ways(ctx, current[f.ID])})
	}
	if len(oncall.Mends(a.policy, a.state, a.state.Held())) > 1 {
		feed.Mend = oncall.MendCommand(a.policy, a.state, a.state.Held())
	}
	if len(a.state.Waiting()) > 0 {
		feed.LoadKept = oncall.HeldCommand(a.policy, a.state.Name)
	}
	return feed
}
