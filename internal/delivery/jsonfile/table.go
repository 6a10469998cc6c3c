package jsonfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

const (
	maxNesting = 64
	batchRows  = 10_000
)

// A table gathers its columns as it counts the rows.
type table struct {
	file     format.File
	expected manifests.Index
	counter  *cells.Counter
	batch    *cells.Batch

	byPath      map[string]int // the column for each dotted path, as the file spells it
	byName      map[string]int
	objectPaths map[string]bool // those that have held an object, and are not expected whole

	maps map[string]bool // whether each object has data for keys, once it has had a key

	// The row that is being read.
	tokens tokens
	line   int
	row    [][]byte
	kinds  []cells.Kind
}

func newTable(file format.File, counter *cells.Counter) *table {
	t := &table{
		file:        file,
		expected:    file.Expected.Index(),
		counter:     counter,
		batch:       counter.NewBatch(),
		byPath:      map[string]int{},
		byName:      map[string]int{},
		objectPaths: map[string]bool{},
		maps:        map[string]bool{},
	}
	if file.Expected != nil {
		for _, c := range file.Expected.Columns { // in the expected order, since keys have none
			t.addPath(c.Name, false)
		}
	}
	return t
}

// expectedName returns the expected table's spelling of a path, if it has that column.
func (t *table) expectedName(path string, isNested bool) (name string, ok bool) {
	if c := t.counter.Expected(path, isNested); c != nil {
		return c.Name, true
	}
	return path, false
}

// addPath returns the column of a path that is seen for the first time.
func (t *table) addPath(path string, isNested bool) (column int) {
	name, _ := t.expectedName(path, isNested)
	column, exists := t.byName[name]
	if !exists {
		column = len(t.row)
		t.counter.AddColumn(name, isNested)
		t.batch.AddColumn()
		t.row = append(t.row, nil)
		t.kinds = append(t.kinds, cells.Null)
		t.byName[name] = column
	}
	t.byPath[path] = column
	return column
}

func (t *table) countRow(row []byte, line int) error {
	if row[0] != '{' {
		return t.file.Errorf(line, "the row is not an object").Try("each row must be one JSON object")
	}
	t.tokens.reset(row)
	t.line = line
	for i := range t.row {
		t.row[i], t.kinds[i] = nil, cells.Null
	}
	if err := t.readObject("", 1); err != nil {
		return err
	}
	t.counter.Count(t.batch, t.row, t.kinds, line)
	if t.batch.Rows() == batchRows {
		t.counter.Merge(t.batch)
		t.batch = t.counter.NewBatch()
	}
	return nil
}

func (t *table) readObject(prefix string, depth int) error {
	if depth > maxNesting {
		return t.file.Errorf(t.line, "objects are nested more than %d deep", maxNesting).Try("declare the outer field as a json column")
	}
	if _, err := t.tokens.ReadToken(); err != nil {
		return t.file.ReadError(t.line, err)
	}
	for t.tokens.PeekKind() != '}' {
		key, _, err := t.tokens.cell()
		if err != nil {
			return t.file.ReadError(t.line, err)
		}
		path := prefix + string(key)
		if t.tokens.PeekKind() == '{' && !t.expectsWhole(path) && !t.isMap(path) {
			t.objectPaths[path] = true
			err = t.readObject(path+".", depth+1)
		} else {
			err = t.readCell(path, depth > 1)
		}
		if err != nil {
			return err
		}
	}
	if _, err := t.tokens.ReadToken(); err != nil {
		return t.file.ReadError(t.line, err)
	}
	return nil
}

// expectsWhole reports whether an object at the path is one cell.
func (t *table) expectsWhole(path string) bool {
	if column, seen := t.byPath[path]; seen {
		return t.counter.Columns()[column].Expected
	}
	if t.objectPaths[path] {
		return false
	}
	_, expected := t.expectedName(path, false)
	return expected
}

var firstKey = regexp.MustCompile(`^[\s:]*\{\s*"([^"]*)"`)

// isMap goes by the first key that the object at a path ever has. One whose fields are expected is none.
func (t *table) isMap(path string) bool {
	isMap, known := t.maps[path]
	if known {
		return isMap
	}
	if key := firstKey.FindSubmatch(t.tokens.row[t.tokens.InputOffset():]); key != nil {
		t.maps[path] = cells.IsDataKey(key[1]) && !t.expected.Has(path)
	}
	return t.maps[path]
}

func (t *table) readCell(path string, isNested bool) (err error) {
	column, seen := t.byPath[path]
	if !seen {
		column = t.addPath(path, isNested)
	}
	if !seen && len(t.row) > cells.MaxColumns {
		return t.file.Errorf(t.line, "there are more than %s keys", words.Number(cells.MaxColumns)).
			Try("declare the field whose keys are data as a json column")
	}
	if t.kinds[column] != cells.Null {
		return t.file.Errorf(t.line, "the row has the key %q twice", path).Try("remove one of them")
	}
	plan := t.counter.Columns()[column]
	plan.Present, plan.IsKey = true, isNested
	t.row[column], t.kinds[column], err = t.tokens.cell()
	if err != nil {
		return t.file.ReadError(t.line, err)
	}
	return nil
}

// finish decides which columns the file has.
func (t *table) finish() error {
	t.counter.Merge(t.batch)
	columns := t.counter.Columns()
	hasRows := t.counter.Rows() > 0
	hasExpectedKey := slices.ContainsFunc(columns, func(c *cells.Plan) bool { return c.Expected && c.Present })
	if hasRows && t.file.Expected != nil && !hasExpectedKey {
		return t.file.Errorf(1, "no row has any expected key, such as %q", columns[0].Name).
			Try("look at it: a failed request often saves its error message")
	}
	absentIsNull := t.file.Pinned.Sparse || !hasRows
	for i, c := range columns {
		if c.Expected {
			c.Present = c.Present || absentIsNull
		} else if t.counter.AllNull(i) && (t.objectPaths[c.Name] || t.expected.Has(c.Name)) {
			t.replaceByFields(c)
		}
	}
	if !slices.ContainsFunc(columns, func(c *cells.Plan) bool { return c.Present }) {
		return t.file.Errorf(1, "the file is empty: no row has any key").Try(cells.AskAgain)
	}
	return nil
}

// replaceByFields is for a key that is only ever null. Where other rows or the table have fields under it,
// it is no column: it is those fields, as NULL.
func (t *table) replaceByFields(key *cells.Plan) {
	for _, field := range t.counter.Columns() {
		if strings.HasPrefix(field.Name, key.Name+".") {
			key.Present = false
			field.Present = field.Present || !t.objectPaths[key.Name]
		}
	}
}
