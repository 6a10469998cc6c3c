package check

import (
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
)

// longestID is the most bytes that the warehouse's record of a load keeps of an id or a feed's name.
const longestID = 255

func validate(p *config.Policy, feeds []string, o Options) error {
	isForOneFeed := o.Source != "" || o.Manifest != ""
	switch {
	case len(feeds) == 0:
		return problem.At(p.File, "%w", config.ErrNoFeeds).Try("add a [feeds.NAME] table; watches are inspected by feedgate watch")
	case len(feeds) > 1 && isForOneFeed:
		return problem.New("this is for one feed, and %d are selected", len(feeds)).Try("name the feed, such as %s", feeds[0])
	case o.Manifest != "" && !o.Backfill:
		return problem.New("--manifest is for backfills").Try("add --backfill, or set the feed's manifest in the policy")
	case len(o.LoadID) > longestID:
		return problem.New("the load id is longer than %d bytes", longestID).Try("use a shorter one, or a hash of it")
	case o.Bypass != nil && (strings.TrimSpace(o.Bypass.By) == "" || strings.TrimSpace(o.Bypass.Reason) == ""):
		return problem.New("a bypass needs a name and a reason").Try("give both, since they are announced")
	}
	if !o.Append {
		return nil
	}
	for _, name := range feeds {
		if err := validateAppend(p, name); err != nil {
			return err
		}
	}
	return nil
}

func validateAppend(p *config.Policy, name string) error {
	feed, place := p.Feeds[name], p.Place("feeds", name)
	switch {
	case feed.Source.Table != "" && feed.Target.Table == "":
		return problem.At(place, "feed %q has no target to append to", name).
			Try(`add target = { connection = %q, table = "NAME" }`, feed.Source.Connection)
	case feed.Source.Table == "" || feed.Source.Connection != feed.Target.Connection:
		return problem.At(place, "append needs the source and target of feed %q to be tables on one connection", name).
			Try("for any other load, use %s -- LOAD COMMAND", p.Command("check", name))
	case feed.HasLanded():
		return problem.At(place, "the rows of feed %q have landed already, so there is nothing to append", name).Try("use feedgate check")
	case len(name) > longestID:
		return problem.At(place, "append cannot record a feed whose name is longer than %d bytes", longestID).Try("give it a shorter name")
	}
	return nil
}
