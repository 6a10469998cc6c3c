package readers

import (
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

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
	Fields               []lineage.Field
}

func flatten(l *lineage.List) storedList {
	stored := storedList{Consumers: l.Consumers, Gaps: l.Gaps}
	files := map[string]int{}
	consumers := make(map[*lineage.Consumer]int, len(l.Consumers))
	for i, c := range l.Consumers {
		consumers[c] = i
	}
	pack := func(refs []lineage.Reference) []storedReference {
		packed := make([]storedReference, len(refs))
		for i, r := range refs {
			file, ok := files[r.File]
			if !ok {
				file = len(stored.Files)
				files[r.File] = file
				stored.Files = append(stored.Files, r.File)
			}
			packed[i] = storedReference{consumers[r.Consumer], file, r.Line, r.Roles, r.How, r.Certain, r.Via, r.Fields}
		}
		return packed
	}
	for _, t := range l.Tables {
		table := storedTable{Name: t.Name, Readers: [][]storedReference{pack(t.Readers)}}
		for _, c := range t.Columns {
			table.Columns = append(table.Columns, c.Name)
			table.Readers = append(table.Readers, pack(c.Readers))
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
			refs[i] = lineage.Reference{
				Consumer: s.Consumers[r.Consumer],
				Roles:    r.Roles,
				How:      r.How,
				Certain:  r.Certain,
				Via:      r.Via,
				File:     s.Files[r.File],
				Line:     r.Line,
				Fields:   r.Fields,
			}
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
