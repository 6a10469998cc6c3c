package locate

import (
	"cmp"
	"context"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/secret"
)

// ParentConnection is where a feed's parent tables are: beside its stage or, for a file, its target.
func (f *Finder) ParentConnection(feed config.Feed, fromFile bool) string {
	if fromFile {
		return cmp.Or(feed.Target.Connection, feed.Source.Connection, f.reportsOn())
	}
	return feed.Source.Connection
}

// Parent finds the column that an entry of a feed's parents names, and the connection that it is on.
func (f *Finder) Parent(ctx context.Context, feed, entry string, fromFile bool) (rows.Parent, *Connection, error) {
	place := f.Policy.Place("feeds", feed, "parents")
	connection := f.ParentConnection(f.Policy.Feeds[feed], fromFile)
	if connection == "" {
		return rows.Parent{}, nil, problem.At(place, "feed %q has parents, and no connection to look for them on", feed).
			Try("give its target a connection")
	}
	c, err := f.Connection(ctx, connection)
	if err != nil {
		return rows.Parent{}, nil, err
	}
	parent, err := c.parent(place, entry)
	return parent, c, err
}

func (c *Connection) parent(place, entry string) (rows.Parent, error) {
	entry, err := secret.Expand(entry)
	if err != nil {
		return rows.Parent{}, problem.At(place, "%w", err)
	}
	name, column := SplitColumn(entry)
	table, found, err := c.Find(name)
	if err != nil {
		return rows.Parent{}, problem.At(place, "%w", err)
	}
	if !found {
		return rows.Parent{}, c.Missing(c.Name, name)
	}
	i := table.Find(column)
	if i < 0 {
		return rows.Parent{}, problem.At(place, "the parent %s has no column %q", table.Name, column).
			Try(`write it as "schema.table.column"`)
	}
	return rows.Parent{Table: table, Column: table.Columns[i].Name}, nil
}

// SplitColumn splits "schema.table.column" at its last dot outside quotes.
func SplitColumn(text string) (table, column string) {
	i := strings.LastIndexByte(text, '.')
	if strings.HasSuffix(text, `"`) {
		i = strings.LastIndex(text, `."`)
	}
	return text[:max(i, 0)], strings.Trim(text[i+1:], `"`)
}
