package rows

import "github.com/feedgate/feedgate/manifests"

// A Field is a place within a column that holds JSON. In a table, only the first element of an array is looked at.
type Field struct {
	Column string
	Path   manifests.Path
	Cast   Cast // that its values must pass
}

// A Cast is a reader's cast of a field. The zero value is none.
type Cast struct {
	To        manifests.Type
	Pattern   string // matches all of each text that it takes
	NoStrings bool   // it refuses a JSON string, whatever that holds
}

// Name is such as "addr.zip".
func (f Field) Name() string { return f.Column + f.Path.String() }

// A FieldCount counts the values in a field, and those of them that would fail its cast.
type FieldCount struct {
	Present int64
	Misfits Tally
	Unseen  bool // the file's format declares the column's fields, and so its values were not read
}
