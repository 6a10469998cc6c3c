package gate

import (
	"context"
	"errors"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/references"
)

// Recalled is what the ledger had when a command began. Its zero value is that of no ledger.
type Recalled struct {
	States    map[string]*ledger.Feed // of every feed in the policy
	Refreshed readers.Refreshed
}

// Recall reads the ledger in one transaction.
func Recall(ctx context.Context, l *ledger.Ledger, p *config.Policy) (Recalled, error) {
	r := Recalled{States: map[string]*ledger.Feed{}}
	err := l.View(ctx, func(tx *ledger.Tx) (err error) {
		for _, name := range p.FeedNames() {
			if r.States[name], err = tx.Feed(name); err != nil {
				return err
			}
		}
		r.Refreshed, err = references.Refreshed(tx, p)
		return err
	})
	return r, err
}

// OtherFeeds supplies the tables of the feeds that a command is not about. One that cannot be had only makes gaps.
func (r Recalled) OtherFeeds(ctx context.Context, finder *locate.Finder) (others []observe.Feed) {
	for _, name := range finder.OtherFeeds() {
		feed, err := observe.Locate(ctx, finder, name, r.States[name].Memory, locate.Overrides{})
		if err == nil {
			others = append(others, feed)
		}
	}
	return others
}

// ErrOvertaken means that another worker advanced a feed's memory while this one was comparing with it.
var ErrOvertaken = errors.New("keep overtaking this one")

// Unchanged reads a feed's state again for a commit. It fails with [ErrOvertaken] if the memory has moved on.
func Unchanged(d *oncall.Dispatcher, recalled *ledger.Feed) (*ledger.Feed, error) {
	state, err := d.Feed(recalled.Name)
	if err == nil && state.Revision != recalled.Revision {
		return nil, ErrOvertaken
	}
	return state, err
}

// Retry runs the stages from recall to commit again while they are overtaken, up to so many times in all.
func Retry[T any](times int, finder *locate.Finder, stages func() (T, error)) (result T, err error) {
	for range times {
		result, err = stages()
		if !errors.Is(err, ErrOvertaken) {
			break
		}
		finder.Close() // its catalogues are older than what the other has recorded
	}
	return result, err
}
