package doctor

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

func (e *exam) feed(ctx context.Context, name string) {
	settings, subject := e.Policy.Feeds[name], "feed "+name
	for _, connection := range []string{settings.Source.Connection, settings.Target.Connection} {
		if connection != "" && e.open(ctx, connection) == nil {
			return
		}
	}
	feed, err := observe.Locate(ctx, e.finder, name, e.memories[name], locate.Overrides{})
	if err != nil {
		e.add(failure(subject, err))
	}
	switch {
	case feed.Source != nil:
		e.stage(ctx, subject, feed)
	case err == nil:
		e.files(ctx, subject, feed)
	}
	if feed.Target != nil {
		e.target(ctx, subject+", target "+feed.Target.Table.Name.String(), feed)
	}
	for _, column := range slices.Sorted(maps.Keys(settings.Parents)) {
		parent, err := e.finder.ParentTable(ctx, name, settings.Parents[column], feed.Source == nil)
		if err != nil {
			e.add(failure(subject, err))
			continue
		}
		about := subject + ", parent " + parent.Table.Name.String()
		if creator := e.creatorOf(parent); creator != "" {
			e.outcome(about, nil, "the feed "+creator+" will create it, so append that first")
		} else {
			e.readable(ctx, about, parent, warehouse.ReadTable)
		}
	}
}

// creatorOf names the feed whose first append will make a table that is not there yet.
func (e *exam) creatorOf(parent *locate.Live) string {
	if parent.Exists {
		return ""
	}
	for _, name := range e.finder.Policy.FeedNames() {
		if feed := e.finder.Policy.Feeds[name]; feed.CanAppend() {
			if target, err := parent.Live(feed.Target.Table); err == nil && target.Table.Name == parent.Table.Name {
				return name
			}
		}
	}
	return ""
}

func needOf(l *locate.Live, purpose warehouse.Purpose) warehouse.Need {
	return warehouse.Need{Purpose: purpose, Table: l.Table.Name, Exists: l.Exists}
}

func (e *exam) readable(ctx context.Context, subject string, l *locate.Live, purpose warehouse.Purpose) bool {
	enough := e.require(ctx, subject, l.Connection, needOf(l, purpose), Failed)
	switch {
	case !l.Exists:
		e.add(failure(subject, l.Missing()))
	case enough:
		e.outcome(subject, nil, "it can be read")
	}
	return enough && l.Exists
}

func (e *exam) stage(ctx context.Context, subject string, feed observe.Feed) {
	if !e.readable(ctx, subject+", source "+feed.Source.Table.Name.String(), feed.Source, warehouse.ReadStage) {
		return
	}
	notes, err := observe.CheckNames(e.Policy, feed, feed.Source.Table)
	if err != nil {
		e.add(failure(subject, err))
	}
	for _, note := range notes {
		e.note(subject, note)
	}
	if feed.Settings.LoadedByAppend() {
		obstacles, err := feed.Source.StageObstacles(ctx, feed.Source.Table)
		for _, o := range obstacles {
			e.add(Trial{Subject: subject, Status: Failed, Detail: o.Cause, Hint: o.Fix})
		}
		if err != nil {
			e.add(failure(subject, err))
		}
	}
}

// files takes a missing file for one that has yet to arrive. A store that refuses is a failure.
func (e *exam) files(ctx context.Context, subject string, feed observe.Feed) {
	place, err := arrivals.At(e.finder.Stores, e.Policy, feed.Name, "")
	var parts []arrivals.File
	if err == nil {
		place.Arrival = config.Arrival{}
		parts, _, err = place.Delivery(ctx, &ledger.Feed{}, e.Now())
	}
	if errors.Is(err, store.ErrNoFile) || errors.Is(err, fs.ErrNotExist) {
		t := failure(subject+", source", err)
		t.Status = Note
		e.add(t)
	} else {
		e.outcome(subject+", source", err, words.Count(len(parts), "file")+" found")
	}
	if feed.Settings.Quarantine != "" {
		err := place.QuarantineErr
		if err == nil {
			_, err = quarantine.FreeName(ctx, e.finder.Stores, place.Quarantine, "doctor", nil)
		}
		e.outcome(subject+", quarantine", err, "reached, though not written to")
	}
}

// target asks for append's grants. Unless the policy says that append loads the feed, their lack is only noted.
func (e *exam) target(ctx context.Context, subject string, feed observe.Feed) {
	mayAppend := feed.Settings.CanAppend() && feed.Settings.Loader != "command"
	switch {
	case feed.Target.Exists:
		e.readable(ctx, subject, feed.Target, warehouse.ReadTable)
	case !feed.Settings.LoadedByAppend():
		e.note(subject, "it does not exist yet, or this role cannot see it")
	}
	worst := Failed
	if !feed.Settings.LoadedByAppend() {
		worst, subject = Note, subject+", if append is to load it"
	}
	if mayAppend && e.require(ctx, subject, feed.Target.Connection, needOf(feed.Target, warehouse.AppendTo), worst) {
		e.outcome(subject, nil, "it can be appended to")
	}
	if mayAppend {
		e.mending(ctx, subject, feed)
	}
}

// mending tries what a merge, kept deliveries and rejects need beyond an append.
func (e *exam) mending(ctx context.Context, subject string, feed observe.Feed) {
	conn, settings := feed.Target.Connection, feed.Settings
	if settings.Merges() {
		e.require(ctx, subject, conn, needOf(feed.Target, warehouse.MergeInto), Failed)
	}
	if settings.KeepHeld {
		e.require(ctx, subject, conn, needOf(feed.Target, warehouse.KeepBeside), Failed)
	}
	if settings.Rejects.Table == "" {
		return
	}
	subject = "feed " + feed.Name + ", rejects " + settings.Rejects.Table
	rejects, err := conn.Live(settings.Rejects.Table)
	if err != nil {
		e.add(failure(subject, err))
	} else if e.require(ctx, subject, conn, needOf(rejects, warehouse.AppendTo), Failed) {
		e.outcome(subject, nil, "it can be appended to")
	}
}

func (e *exam) watch(ctx context.Context, name string) {
	settings := e.Policy.Watch[name]
	c := e.open(ctx, settings.Connection)
	if c == nil {
		return
	}
	schemas, err := c.WatchedSchemas(e.Policy, name)
	if err != nil {
		e.add(failure("watch "+name, err))
	}
	for i, schema := range schemas {
		subject := "watch " + name + ", schema " + settings.Schemas[i]
		tables := slices.DeleteFunc(slices.Clone(c.Tables), func(t manifests.Table) bool {
			return t.Name.Database != schema.Database || t.Name.Schema != schema.Schema || !settings.Includes(t.Name)
		})
		enough := e.require(ctx, subject, c, warehouse.Need{Purpose: warehouse.WatchSchema, Table: schema}, Failed)
		for i := 0; i < len(tables) && settings.Mask != nil && settings.Mask.Apply.On(); i++ {
			enough = e.require(ctx, subject, c, warehouse.Need{Purpose: warehouse.MaskTable, Table: tables[i].Name}, Failed) && enough
		}
		switch {
		case len(tables) == 0:
			e.add(Trial{Subject: subject, Status: Failed, Detail: "it does not exist, is empty, or is hidden from this role"})
		case enough:
			e.outcome(subject, nil, words.Count(len(tables), "table"))
		}
	}
}
