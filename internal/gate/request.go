package gate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/estate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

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
