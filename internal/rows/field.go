package rows

import "github.com/feedgate/feedgate/manifests"

// A Field is a place within a column that holds JSON. Of an array, only the first element is looked at.
type Field struct {
	Column string
	Path   manifests.Path
	Cast   manifests.Family // that its values must pass a cast to, if any
}

// Name is such as "addr.zip".
func (f Field) Name() string { return f.Column + f.Path.String() }

// A FieldCount counts the rows that have a value in a field, and those of them that would fail its cast.
type FieldCount struct {
	Present int64
	Misfits Tally
}
