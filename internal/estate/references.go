package estate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// References is all the SQL that is known, and the tables around the feeds' own.
type References struct {
	*readers.Set
	dialect    manifests.Dialect
	searchPath []string
	others     [][]manifests.Table // from each place that supplies tables, the most trusted first
}

// Histories reads what refreshes have stored.
func (e *Estate) Histories(tx *ledger.Tx) ([]readers.History, error) {
	var all []readers.History
	for _, name := range e.Policy.Lineage.History {
		h := readers.History{Connection: name}
		var err error
		if h.Statements, err = tx.Queries(name); err != nil {
			return nil, err
		}
		if h.RefreshedAt, err = tx.Mark(refreshMark(name)); err != nil {
			return nil, err
		}
		all = append(all, h)
	}
	return all, nil
}

// References gathers the SQL. Call it after the feeds' shapes are known, so that their connections supply tables.
func (e *Estate) References(ctx context.Context, histories []readers.History) (r *References, err error) {
	l := e.Policy.Lineage
	for _, name := range l.Views {
		if _, err := e.Connection(ctx, name); err != nil {
			return nil, err
		}
	}
	if l.SearchPath, err = e.SearchPath(); err != nil {
		return nil, err
	}
	l.Dialect = e.Dialect()
	r = &References{dialect: l.Dialect, searchPath: l.SearchPath}
	r.Set, err = readers.Gather(readers.Options{
		Lineage: l, Dir: e.Policy.Dir(), Place: func(key string) string { return e.Policy.Place("lineage", key) },
		Loaded: e.loadedTables(), History: histories, Now: e.Now, Cache: e.Cache,
	})
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(e.connections)) {
		c := e.connections[name]
		if all := slices.Contains(l.Views, name); c.err == nil && (c.DB.Dialect == l.Dialect || name == e.reporting() || all) {
			if err := r.addConnection(ctx, c, all); err != nil {
				return nil, err
			}
		}
	}
	r.others = append(r.others, r.Tables)
	return r, nil
}

// addConnection adds its tables, and its views and routines: all, or those that the SQL so far names.
// A view that passed for a table would hide the columns behind it.
func (r *References) addConnection(ctx context.Context, c *Connection, all bool) error {
	r.others = append(r.others, c.Tables)
	// The catalogue lists no routines. Asking for them anyway is cheap, except on Snowflake.
	if !all && (len(r.Sources) == 0 || c.DB.Dialect == manifests.Snowflake && !r.namesAView(c.Tables)) {
		return nil
	}
	definitions, err := c.Definitions(ctx, c.Catalog)
	if !all {
		definitions = r.Named(definitions)
	}
	r.AddDefinitions(definitions, c.DB.Dialect, c.SearchPath)
	return err
}

func (r *References) namesAView(tables []manifests.Table) bool {
	var views []manifests.Definition
	for _, t := range tables {
		if t.View {
			views = append(views, manifests.Definition{Name: t.Name})
		}
	}
	return r.Named(views) != nil
}

func (e *Estate) loadedTables() (names []manifests.Name) {
	for _, name := range e.Policy.FeedNames() {
		f := e.Policy.Feeds[name]
		for _, text := range [...]string{f.Source.Table, f.Target.Table} {
			text, _ = secret.Expand(text)
			if name, err := manifests.ParseName(text, e.Dialect()); err == nil {
				names = append(names, name)
			}
		}
		if l := e.Policy.Lineage; f.Target.Table == "" && len(l.Logs)+len(l.History) > 0 { // only logs have loaders in them
			declared, _ := e.manifest(name, Shape{}, "")
			if table, err := e.sqlName(name, Shape{}, declared); err == nil {
				names = append(names, table)
			}
		}
	}
	return names
}

// Define adds the views and routines of some DDL.
func (r *References) Define(definitions []manifests.Definition) {
	r.AddDefinitions(definitions, r.dialect, r.searchPath)
}

// list resolves the SQL against the given tables, and any others that are known.
func (r *References) list(own []manifests.Table, absent map[manifests.Name][]string) *lineage.List {
	c := lineage.Catalog{Absent: absent, Dialect: r.dialect, SearchPath: r.searchPath}
	places := map[manifests.Name]int{}
	for _, t := range own {
		i, repeats := places[t.Name]
		if !repeats {
			places[t.Name], c.Tables = len(c.Tables), append(c.Tables, t)
			continue
		}
		for _, column := range t.Columns { // two feeds fill one table
			if !slices.ContainsFunc(c.Tables[i].Columns, func(have manifests.Column) bool { return strings.EqualFold(have.Name, column.Name) }) {
				c.Tables[i].Columns = append(slices.Clip(c.Tables[i].Columns), column)
			}
		}
	}
	for _, tables := range r.others {
		earlier := map[string][]manifests.Name{}
		for _, t := range c.Tables {
			key := strings.ToLower(t.Name.Table)
			earlier[key] = append(earlier[key], t.Name)
		}
		for _, t := range tables {
			if !slices.ContainsFunc(earlier[strings.ToLower(t.Name.Table)], t.Name.Matches) {
				c.Tables = append(c.Tables, t)
			}
		}
	}
	return r.Resolve(c)
}
