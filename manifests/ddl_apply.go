package manifests

import (
	"slices"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
)

// ApplyDDL is [ParseDDL] for scripts that start from tables which are known already, as from a catalogue. Those stay as they are.
func ApplyDDL(tables []Table, scripts []Script, d Dialect, searchPath []string) (Schema, error) {
	if err := dialect.Check(d); err != nil {
		return Schema{}, err
	}
	b, _ := build([]Script{{}}, d, searchPath, homeParts{}) // which only sets the path
	for _, t := range tables {
		t.Columns, t.PrimaryKey = slices.Clone(t.Columns), slices.Clone(t.PrimaryKey)
		b.Tables = append(b.Tables, t)
	}
	path := b.path
	for _, file := range scripts {
		b.path = path
		b.makeWayFor(file)
		if err := b.apply(file); err != nil {
			return Schema{}, err
		}
	}
	return b.finish(), nil
}

// makeWayFor allows for two ways in which a catalogue differs from DDL: it has its names in full, and lists views as tables.
func (b *schemaBuilder) makeWayFor(file Script) {
	for _, s := range script.Split(withoutDownHalves(file.SQL), dialect.Of(b.dialect)) {
		dropsView := s.Verb == "drop" && s.Object == "view"
		if len(s.Target) == 0 || s.Temporary || !dropsView && s.Class != script.CreateTable {
			continue
		}
		switch i := b.find(s.Target); {
		case i < 0:
		case dropsView:
			b.Tables = slices.Delete(b.Tables, i, i+1)
		default: // so that it is replaced, and not joined by a namesake
			b.Tables[i].Name = b.qualify(s.Target)
		}
	}
}
