package readers

import (
	"strconv"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/lineage"
)

// Resolve returns the referenced-column list. If neither the SQL nor the catalogue has changed, it parses nothing.
func (s *Set) Resolve(c lineage.Catalog) *lineage.List {
	var fresh *lineage.List
	stored, _ := cache.Memo(s.options.Cache, s.key(c), func() (storedList, error) {
		fresh = lineage.Resolve(c, s.Sources)
		return flatten(fresh), nil
	})
	if fresh != nil {
		return fresh
	}
	return stored.restore()
}

func (s *Set) key(c lineage.Catalog) *cache.Key {
	key := s.options.Cache.Key("list").Add(string(c.Dialect)).Add(c.SearchPath...)
	for _, t := range c.Tables {
		key.Add(t.Name.Database, t.Name.Schema, t.Name.Table, string(t.Dialect)).Add(c.Absent[t.Name]...)
		for _, column := range t.Columns {
			key.Add(column.Name, column.Generated, strconv.FormatBool(column.Invisible), column.Type.String())
			for _, f := range column.Fields {
				key.Add(f.Path...).Add(f.Type.String())
			}
		}
	}
	for i := range s.Sources {
		src := &s.Sources[i]
		by := src.Consumer
		key.Add(src.SQL, src.File, strconv.Itoa(src.Line), string(src.Dialect), src.Unreadable, strconv.FormatBool(src.Generated))
		key.Add(src.Builds.Database, src.Builds.Schema, src.Builds.Table)
		key.Add(by.Name, string(by.Kind), by.Owner, by.Link, strconv.Itoa(by.Runs), strconv.FormatInt(by.LastRun.Unix(), 10))
		key.Add(src.SearchPath...)
	}
	return key
}
