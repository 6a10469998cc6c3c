package gate

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/rows"
)

// read learns the delivery's schema and, if they are to be checked, what its rows hold.
func (g *Gate) read(ctx context.Context, e *estate.Estate, in *inspection) error {
	if in.files != nil {
		return g.readFiles(ctx, e, in)
	}
	if !in.Source.Exists {
		return in.Source.Missing()
	}
	in.after = in.Source.Table
	if !in.feed.RowChecks.On() && !in.appends {
		return nil
	}
	req, err := in.request(ctx, e, &in.after)
	if err != nil {
		return err
	}
	req.Whole = in.Target != nil && in.feed.Cursor == ""
	p, err := in.Source.Scan(ctx, in.after, req)
	if err != nil {
		return err
	}
	in.asked, in.profile, in.delivery = req, &p, p.Digest
	if in.loadID == "" && rows.IsFormat1Digest(in.lastDelivery) { // its findings, and any clearance, go by that name
		earlier, err := in.Source.Format1Digest(ctx, in.after, req)
		if err != nil {
			return err
		}
		if earlier == in.lastDelivery {
			in.delivery = earlier
		}
	}
	if req.After != "" && p.Rows == 0 { // nothing has landed since the last load, so this is that delivery again
		in.profile, in.delivery = nil, ""
		in.notes = append(in.notes, "No row is newer than the last accepted load.")
		in.repeats = true
	}
	return nil
}

func (g *Gate) readFiles(ctx context.Context, e *estate.Estate, in *inspection) (err error) {
	o := delivery.Options{
		FileOptions: in.feed.FileOptions, Table: in.Before, Accepted: in.accepted, Formats: map[string]string{},
		Dialect: e.Dialect(), Name: in.shownAs, AllValues: in.Before == nil && in.feed.RowChecks.On(),
	}
	for name, c := range in.memory.Columns {
		o.Formats[name] = c.Format
	}
	if o.Request, err = in.request(ctx, e, in.Before); err != nil {
		return err
	}
	if g.Progress != nil {
		o.Progress = func(size int64) io.WriteCloser { return g.Progress(in.name, size) }
	}
	if in.file, err = delivery.Read(ctx, in.files, o); err != nil {
		return err
	}
	in.after, in.profile, in.delivery, in.notes = in.file.Table, &in.file.Profile, in.file.Profile.Digest, append(in.notes, in.file.Notes...)
	if err := in.checkNames(e, in.after); err != nil {
		return err
	}
	return in.askParents(ctx, e, o.Request.Parents)
}

// askParents finds a file's orphans, which the warehouse's own scan finds for a table.
func (in *inspection) askParents(ctx context.Context, e *estate.Estate, parents map[string]rows.Parent) error {
	for child, parent := range parents {
		i := in.after.Find(child)
		if i < 0 {
			continue
		}
		name := in.after.Columns[i].Name
		c, _ := e.Connection(ctx, e.ParentConnection(in.feed, true)) // the parent was found on it
		keys := in.file.Columns[name].Keys
		absent, err := c.Absent(ctx, parent, slices.Sorted(maps.Keys(keys)))
		if err != nil {
			return err
		}
		var orphans []rows.Tally
		for _, key := range absent {
			orphans = append(orphans, keys[key])
		}
		in.profile.Columns[name].Orphans = rows.Sum(orphans)
	}
	return nil
}
