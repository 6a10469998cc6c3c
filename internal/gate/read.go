package gate

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/feedfile"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// read learns the delivery's schema and, if they are to be checked, what its rows hold.
func (g *Gate) read(ctx context.Context, e *estate.Estate, in *inspection, needsIdentity bool) error {
	if in.files != nil {
		return g.readFiles(ctx, e, in)
	}
	if !in.Source.Exists {
		return in.Source.Missing()
	}
	in.after = in.Source.Table
	if !in.feed.RowChecks.On() && !needsIdentity {
		return nil
	}
	req, err := in.request(ctx, e, &in.after)
	if err != nil {
		return err
	}
	p, err := in.Source.Scan(ctx, in.after, req)
	if err != nil {
		return err
	}
	var shape []string
	for _, c := range in.own(in.after).Columns {
		shape = append(shape, c.Name, c.Type.String())
	}
	in.profile, in.delivery = &p, string(rows.HashOf(strings.Join(append(shape, p.Digest), "\x00")))
	if req.After != "" && p.Rows == 0 { // nothing has landed since the last load, so this is that delivery again
		in.profile, in.delivery = nil, ""
		in.notes = append(in.notes, "No row is newer than the last accepted load.")
		in.repeats = true
	}
	return nil
}

func (g *Gate) readFiles(ctx context.Context, e *estate.Estate, in *inspection) (err error) {
	o := feedfile.Options{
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
		var size int64
		for _, path := range in.files {
			if info, err := os.Stat(path); err == nil {
				size += info.Size()
			}
		}
		bar := g.Progress(in.name, size)
		defer bar.Close()
		o.Progress = bar
	}
	if in.file, err = feedfile.Read(ctx, in.files, o); err != nil {
		return err
	}
	in.after, in.profile, in.delivery, in.notes = in.file.Table, &in.file.Profile, in.file.Profile.Digest, append(in.notes, in.file.Notes...)
	if err := in.checkNames(e, in.after); err != nil {
		return err
	}
	return in.askParents(ctx, e, o.Request.Parents)
}

// key is the primary key: the feed's, else that of the side before, else the source's.
func (in *inspection) key() []string {
	switch {
	case in.feed.PrimaryKey != nil:
		return in.feed.PrimaryKey
	case in.Before != nil && in.Before.PrimaryKey != nil:
		return in.Before.PrimaryKey
	}
	return in.after.PrimaryKey
}

// request says what to find out about the rows of t, which is nil for a file of which nothing is known.
func (in *inspection) request(ctx context.Context, e *estate.Estate, t *manifests.Table) (req rows.Request, err error) {
	req = rows.Request{Samples: in.feed.Samples.On(), Known: map[string][]rows.Hash{}, Parents: map[string]rows.Parent{}}
	spell := func(name string) string { return name }
	if t != nil {
		for _, c := range in.own(*t).Columns {
			req.Columns = append(req.Columns, c.Name)
		}
		spell = func(name string) string {
			if i := t.Find(name); i >= 0 {
				return t.Columns[i].Name
			}
			if in.files != nil { // the file may yet bring it
				return name
			}
			return ""
		}
	}
	if in.files == nil {
		if err := in.checkNames(e, *t); err != nil {
			return req, err
		}
	}
	if !in.feed.RowChecks.On() {
		return req, nil
	}
	for _, name := range in.key() {
		req.Key = append(req.Key, spell(name))
	}
	if slices.Contains(req.Key, "") { // the drop is a finding of its own
		req.Key = nil
	}
	known, _ := in.known()
	for _, c := range in.own(known).Columns {
		if name := spell(c.Name); name != "" && in.isCategorical(c) {
			req.Known[name] = in.knownValues(c)
		}
	}
	for _, child := range slices.Sorted(maps.Keys(in.feed.Parents)) {
		if name := spell(child); name != "" {
			if req.Parents[name], err = in.parent(ctx, e, in.feed.Parents[child]); err != nil {
				return req, err
			}
		}
	}
	if in.files == nil {
		if req.Cursor = spell(in.feed.Cursor); req.Cursor != "" {
			req.After = in.memory.Cursor
		}
		req.Where, err = secret.Expand(in.feed.Where)
	}
	return req, err
}

// checkNames refuses a column in the policy that neither side has: a misspelling would silently switch a check off.
func (in *inspection) checkNames(e *estate.Estate, after manifests.Table) error {
	all := manifests.Table{Columns: slices.Concat(after.Columns, in.memory.Dropped)}
	for _, setting := range [...]struct {
		key     string
		columns []string
	}{
		{"primary_key", in.feed.PrimaryKey}, {"parents", slices.Sorted(maps.Keys(in.feed.Parents))},
		{"cursor", slices.DeleteFunc([]string{in.feed.Cursor}, func(s string) bool { return s == "" || in.files != nil })},
	} {
		for _, name := range setting.columns {
			if all.Find(name) < 0 && (in.Before == nil || in.Before.Find(name) < 0 || setting.key == "cursor") {
				var names []string
				for _, c := range after.Columns {
					names = append(names, c.Name)
				}
				return problem.At(e.Policy.Place("feeds", in.name, setting.key), "%s of feed %q names %q, which is no column", setting.key, in.name, name).
					Try("%s", problem.Suggest(name, names))
			}
		}
	}
	return nil
}

// isCategorical reports whether a column's values are worth watching: something filters on it, and they are few.
func (in *inspection) isCategorical(c manifests.Column) bool {
	if in.usage.Before == nil { // without SQL, only where the manifest says so
		return len(c.Values) > 0
	}
	filtered := slices.ContainsFunc(in.usage.Before.Column(c.Name), func(r lineage.Reference) bool { return r.Roles&lineage.Filter != 0 })
	if len(c.Values) > 0 {
		return filtered
	}
	key := in.key()
	worded := c.Type.Family == manifests.Text || c.Type.Family == manifests.Enum || c.Type.Family == manifests.Other && in.Before != nil && isUserType(c.Type)
	return filtered && worded && !c.Type.Array && !in.memory.Columns[c.Name].Many && (len(key) != 1 || !strings.EqualFold(key[0], c.Name))
}

// isUserType guesses that a PostgreSQL type is an enum, from its not being one of the engine's own.
func isUserType(t manifests.Type) bool {
	name, _, _ := strings.Cut(strings.Fields(t.String())[0], "(")
	return t.Dialect() == manifests.Postgres && !strings.HasSuffix(name, "range") &&
		!slices.Contains(strings.Fields("interval money inet cidr macaddr xml bit point geometry geography hstore tsvector vector oid"), name)
}

func (in *inspection) knownValues(c manifests.Column) []rows.Hash {
	known := slices.Clone(in.memory.Columns[c.Name].Values)
	for _, v := range c.Values {
		known = append(known, rows.HashOf(v))
	}
	return known
}

func (in *inspection) parent(ctx context.Context, e *estate.Estate, text string) (rows.Parent, error) {
	place, connection := e.Policy.Place("feeds", in.name, "parents"), e.ParentConnection(in.feed, in.files != nil)
	if connection == "" {
		return rows.Parent{}, problem.At(place, "feed %q has parents, and no connection to look for them on", in.name).Try("give its target a connection")
	}
	c, err := e.Connection(ctx, connection)
	if err != nil {
		return rows.Parent{}, err
	}
	text, err = secret.Expand(text)
	name, column := estate.SplitColumn(text)
	table, found, bad := c.Find(name)
	switch i := table.Find(column); {
	case cmp.Or(err, bad) != nil:
		return rows.Parent{}, problem.At(place, "%w", cmp.Or(err, bad))
	case !found:
		return rows.Parent{}, c.Missing(connection, name)
	case i < 0:
		return rows.Parent{}, problem.At(place, "the parent %s has no column %q", table.Name, column).Try(`write it as "schema.table.column"`)
	default:
		return rows.Parent{Table: table, Column: table.Columns[i].Name}, nil
	}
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
