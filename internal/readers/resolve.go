package readers

import (
	"strconv"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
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
			key.Add(column.Name, column.Generated)
		}
	}
	for i := range s.Sources {
		src := &s.Sources[i]
		by := src.Consumer
		key.Add(src.SQL, src.File, strconv.Itoa(src.Line), src.Builds.Database, src.Builds.Schema, src.Builds.Table, string(src.Dialect), src.Unreadable,
			by.Name, string(by.Kind), by.Owner, strconv.Itoa(by.Runs), strconv.FormatInt(by.LastRun.Unix(), 10)).Add(src.SearchPath...)
	}
	return key
}

// A storedList is a list with numbers in place of its pointers and repeated strings.
type storedList struct {
	Consumers []*lineage.Consumer
	Files     []string
	Gaps      []lineage.Gap
	Tables    []storedTable
}

type storedTable struct {
	Name    manifests.Name
	Columns []string
	Readers [][]storedReference // the table's, then each column's
}

type storedReference struct {
	Consumer, File, Line int
	Roles                lineage.Roles
	How                  lineage.How
	Certain              bool
	Via                  []string
}

func flatten(l *lineage.List) storedList {
	stored := storedList{Consumers: l.Consumers, Gaps: l.Gaps}
	consumers, files := make(map[*lineage.Consumer]int, len(l.Consumers)), map[string]int{}
	for i, c := range l.Consumers {
		consumers[c] = i
	}
	pack := func(refs []lineage.Reference) []storedReference {
		packed := make([]storedReference, len(refs))
		for i, r := range refs {
			file, ok := files[r.File]
			if !ok {
				file, files[r.File], stored.Files = len(stored.Files), len(stored.Files), append(stored.Files, r.File)
			}
			packed[i] = storedReference{consumers[r.Consumer], file, r.Line, r.Roles, r.How, r.Certain, r.Via}
		}
		return packed
	}
	for _, t := range l.Tables {
		table := storedTable{Name: t.Name, Readers: [][]storedReference{pack(t.Readers)}}
		for _, c := range t.Columns {
			table.Columns, table.Readers = append(table.Columns, c.Name), append(table.Readers, pack(c.Readers))
		}
		stored.Tables = append(stored.Tables, table)
	}
	return stored
}

func (s storedList) restore() *lineage.List {
	unpack := func(packed []storedReference) []lineage.Reference {
		if len(packed) == 0 {
			return nil
		}
		refs := make([]lineage.Reference, len(packed))
		for i, r := range packed {
			refs[i] = lineage.Reference{Consumer: s.Consumers[r.Consumer], Roles: r.Roles, How: r.How, Certain: r.Certain, Via: r.Via, File: s.Files[r.File], Line: r.Line}
		}
		return refs
	}
	l := &lineage.List{Consumers: s.Consumers, Gaps: s.Gaps}
	for _, t := range s.Tables {
		table := lineage.TableUse{Name: t.Name, Readers: unpack(t.Readers[0]), Columns: make([]lineage.ColumnUse, len(t.Columns))}
		for i, name := range t.Columns {
			table.Columns[i] = lineage.ColumnUse{Name: name, Readers: unpack(t.Readers[i+1])}
		}
		l.Tables = append(l.Tables, table)
	}
	return l
}
