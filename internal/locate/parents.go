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

// parentConnection is where a feed's parent tables are: beside its stage or, for a file, its target.
func (f *Finder) parentConnection(feed config.Feed, fromFile bool) string {
	if fromFile {
		return cmp.Or(feed.Target.Connection, feed.Source.Connection, f.reportsOn())
	}
	return feed.Source.Connection
}

// ParentTable finds the table that an entry of a feed's parents names, whether or not it exists.
func (f *Finder) ParentTable(ctx context.Context, feed, entry string, fromFile bool) (*Live, error) {
	place := f.Policy.Place("feeds", feed, "parents")
	connection := f.parentConnection(f.Policy.Feeds[feed], fromFile)
	if connection == "" {
		return nil, problem.At(place, "feed %q has parents, and no connection to look for them on", feed).
			Try("give its target a connection")
	}
	c, err := f.Connection(ctx, connection)
	if err != nil {
		return nil, err
	}
	var l *Live
	if entry, err = secret.Expand(entry); err == nil {
		table, _ := SplitColumn(entry)
		l, err = c.Live(table)
	}
	if err != nil {
		return nil, problem.At(place, "%w", err)
	}
	return l, nil
}

// Parent finds the column that an entry of a feed's parents names, and the connection that it is on.
func (f *Finder) Parent(ctx context.Context, feed, entry string, fromFile bool) (rows.Parent, *Connection, error) {
	l, err := f.ParentTable(ctx, feed, entry, fromFile)
	if err != nil {
		return rows.Parent{}, nil, err
	}
	if !l.Exists {
		return rows.Parent{}, nil, l.Missing()
	}
	entry, _ = secret.Expand(entry)
	_, column := SplitColumn(entry)
	i := l.Table.Find(column)
	if i < 0 {
		return rows.Parent{}, nil, problem.At(f.Policy.Place("feeds", feed, "parents"), "the parent %s has no column %q",
			l.Table.Name, column).
			Try(`write it as "schema.table.column"`)
	}
	return rows.Parent{Table: l.Table, Column: l.Table.Columns[i].Name}, l.Connection, nil
}

// SplitColumn splits "schema.table.column" at its last dot outside quotes.
func SplitColumn(text string) (table, column string) {
	i := strings.LastIndexByte(text, '.')
	if strings.HasSuffix(text, `"`) {
		i = strings.LastIndex(text, `."`)
	}
	return text[:max(i, 0)], strings.Trim(text[i+1:], `"`)
}
