package config

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/manifests"
)

// InOrder sorts feeds so that each follows those that it comes after, and otherwise leaves them as they are.
func (p *Policy) InOrder(feeds []string) []string {
	return p.ordered(feeds, func(_, _ Feed) bool { return false })
}

// InLoadOrder also has each follow the feeds that load its parents, unless those go round in a circle.
func (p *Policy) InLoadOrder(feeds []string) []string { return p.ordered(feeds, Feed.isChildOf) }

func (p *Policy) ordered(feeds []string, wouldFollow func(feed, other Feed) bool) (sorted []string) {
	left := slices.Clone(feeds)
	isFree := func(name string) bool {
		comesAfter := func(other string) bool { return p.comesAfter(name, other, map[string]bool{}) }
		return p.Feeds[name].After == nil || !slices.ContainsFunc(left, comesAfter)
	}
	isReady := func(name string) bool {
		follows := func(other string) bool { return other != name && wouldFollow(p.Feeds[name], p.Feeds[other]) }
		return isFree(name) && (p.Feeds[name].Parents == nil || !slices.ContainsFunc(left, follows))
	}
	for len(left) > 0 {
		i := slices.IndexFunc(left, isReady)
		if i < 0 {
			i = slices.IndexFunc(left, isFree)
		}
		sorted = append(sorted, left[i])
		left = slices.Delete(left, i, i+1)
	}
	return sorted
}

func (f Feed) isChildOf(other Feed) bool {
	for _, entry := range f.Parents {
		written := entry[:max(strings.LastIndexByte(entry, '.'), 0)]
		parent, badParent := manifests.ParseName(written, "")
		target, badTarget := manifests.ParseName(other.Target.Table, "")
		if written == other.Target.Table || badParent == nil && badTarget == nil && parent.Matches(target) {
			return true
		}
	}
	return false
}

func (p *Policy) checkAfter(name string) error {
	if len(p.Feeds[name].After) == 0 {
		return nil
	}
	place := p.Place("feeds", name, "after")
	for _, earlier := range p.Feeds[name].After {
		if _, known := p.Feeds[earlier]; !known {
			return problem.At(place, "feed %q comes after %q, which is no feed", name, earlier).
				Try("%s", problem.Suggest(earlier, p.FeedNames()))
		}
	}
	if p.comesAfter(name, name, map[string]bool{}) {
		return problem.At(place, "feed %q comes after itself, directly or through others", name).Try("take one of them out of after")
	}
	return nil
}

// Followers returns the feeds that come after any of some, directly or not, in order.
func (p *Policy) Followers(feeds ...string) []string {
	return p.InOrder(slices.DeleteFunc(p.FeedNames(), func(name string) bool {
		return !slices.ContainsFunc(feeds, func(feed string) bool { return p.comesAfter(name, feed, map[string]bool{}) })
	}))
}

func (p *Policy) comesAfter(feed, other string, seen map[string]bool) bool {
	if seen[feed] {
		return false
	}
	seen[feed] = true
	leadsThere := func(earlier string) bool { return earlier == other || p.comesAfter(earlier, other, seen) }
	return slices.ContainsFunc(p.Feeds[feed].After, leadsThere)
}
