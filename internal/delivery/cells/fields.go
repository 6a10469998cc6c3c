package cells

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/feedgate/feedgate/manifests"
)

// The most that is told apart within one column. What lies beyond counts as its parent.
const (
	maxFields     = 1000
	maxFieldDepth = 16
)

// A fieldStats counts one place within the cells that hold JSON.
type fieldStats struct {
	count int64
	kinds uint8 // a bit for each [Kind]
	steps []string
	below map[string]*fieldStats

	read    *readPath // nil unless reports follow a path to here
	misfits tally     // the values that would fail their cast
}

// A fieldTree is those of one column.
type fieldTree struct {
	fieldStats
	size    int
	line    int // of the cell that is being read
	decoder *jsontext.Decoder
	buffer  bytes.Buffer
}

func newFieldTree(p *Plan) *fieldTree { return &fieldTree{fieldStats: fieldStats{read: p.read}} }

// Lenient is how JSON is read, both by the file's reader and within its cells.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

var dataKey = regexp.MustCompile(`^(\d+|\d{4}-\d\d(-\d\d.*)?|[0-9a-fA-F-]{24,}|\S+@\S+\.\S+|` +
	`[a-zA-Z]{0,8}[-_:]?\d{4,}|[a-zA-Z]{1,8}[-:]\d{2,}|[A-Z]{1,8}_?\d{3})$`)

// IsDataKey reports whether a key looks like an id, a date or an address, so that its object is a map and has no fields.
func IsDataKey(key []byte) bool { return bytes.ContainsAny(key, "0123456789@") && dataKey.Match(key) }

func (t *fieldTree) child(parent *fieldStats, step string) *fieldStats {
	if parent == nil {
		return nil
	}
	if parent.below[step] == nil && (t.size < maxFields || parent.read.next(step) != nil) {
		if parent.below == nil {
			parent.below = map[string]*fieldStats{}
		}
		parent.below[step], parent.steps = &fieldStats{read: parent.read.next(step)}, append(parent.steps, step)
		t.size++
	}
	return parent.below[step]
}

// add counts a cell, which the file's reader has found to be JSON. It calls each with every element of an array of plain values.
func (t *fieldTree) add(cell []byte, each func(element []byte, kind Kind)) {
	if t.decoder == nil {
		t.decoder = new(jsontext.Decoder)
	}
	t.buffer = *bytes.NewBuffer(cell)
	t.decoder.Reset(&t.buffer, Lenient...)
	t.addValue(&t.fieldStats, each)
}

var kindByStart = [256]Kind{'"': String, '0': Number, 't': Boolean, 'f': Boolean, '{': Nested, '[': Nested}

func (t *fieldTree) addValue(at *fieldStats, each func([]byte, Kind)) {
	first := t.decoder.PeekKind()
	kind := kindByStart[first]
	if at != nil && first != 'n' {
		at.count++
		at.kinds |= 1 << kind
	}
	if kind != Nested || at == nil || t.decoder.StackDepth() >= maxFieldDepth {
		if value, _ := t.decoder.ReadValue(); first != 'n' {
			t.test(at, bytes.Trim(value, `"`), kind, each)
		}
		return
	}
	t.test(at, []byte("{…}"), kind, nil)
	if first == '{' && each != nil {
		each([]byte("{…}"), Nested)
		each = nil
	}
	_, _ = t.decoder.ReadToken()
	for next := t.decoder.PeekKind(); next != '}' && next != ']' && next != 0; next = t.decoder.PeekKind() {
		t.addValue(t.next(at, first), each)
	}
	_, _ = t.decoder.ReadToken()
}

func (t *fieldTree) test(at *fieldStats, value []byte, kind Kind, each func([]byte, Kind)) {
	if at != nil && at.read.refuses(value, kind) {
		at.misfits.add(value, t.line)
	}
	if each != nil {
		each(value, kind)
	}
}

// next moves past any key, and returns where the value that follows is counted.
func (t *fieldTree) next(at *fieldStats, within jsontext.Kind) *fieldStats {
	if within == '[' {
		return t.child(at, manifests.Element)
	}
	quoted, _ := t.decoder.ReadValue()
	var scratch [64]byte
	key, _ := jsontext.AppendUnquote(scratch[:0], quoted)
	if known := at.below[string(key)]; known != nil || IsDataKey(key) && at.read.next(string(key)) == nil {
		return known
	}
	return t.child(at, string(key))
}

func (t *fieldTree) merge(at, later *fieldStats) {
	if at == nil {
		return
	}
	at.count += later.count
	at.kinds |= later.kinds
	at.misfits.merge(later.misfits)
	for _, step := range later.steps {
		t.merge(t.child(at, step), later.below[step])
	}
}

var typeOfKind = map[uint8]string{0: "", 1 << String: "text", 1 << Number: "numeric", 1 << Boolean: "boolean"}

// export is nil if there were no cells, or too many fields to say that one is missing.
func (t *fieldTree) export() []manifests.Field {
	if t == nil || t.size >= maxFields {
		return nil
	}
	return t.appendTo(nil, nil, t.count)
}

func (s *fieldStats) appendTo(fields []manifests.Field, path manifests.Path, parents int64) []manifests.Field {
	name, isOfOneKind := typeOfKind[s.kinds]
	if !isOfOneKind {
		name = "json"
	}
	rate := max(float64(s.count), 0.5) / float64(parents) // a key that was only ever null is rare, and not declared
	fields = append(fields, manifests.Field{Path: path, Type: manifests.ParseType(name, manifests.Postgres), Rate: rate, Count: s.count})
	for _, step := range s.steps {
		if !IsDataKey([]byte(step)) { // which is counted only because a report names it
			fields = s.below[step].appendTo(fields, append(slices.Clip(path), step), s.count)
		}
	}
	return fields
}

// addNested counts what is within a cell, and tests the elements of what is expected to be an array.
// Text counts if it is a document.
func (s *columnStats) addNested(p *Plan, cell []byte, kind Kind, line int) {
	if p.lacksArray(cell, kind) {
		s.notArrays.add(cell, line)
		return
	}
	if kind != Nested && (kindByStart[jsontext.Value(cell).Kind()] != Nested || !jsontext.Value(cell).IsValid(Lenient...)) {
		return
	}
	if s.fields == nil {
		s.fields = newFieldTree(p)
	}
	s.fields.line = line
	if p.elements == nil {
		s.fields.add(cell, nil)
		return
	}
	var ofElements columnStats
	s.fields.add(cell, func(element []byte, kind Kind) { ofElements.check(p.elements, element, kind, line) })
	isNoInteger := ofElements.numbers.under[point].misfits.count > 0 || bytes.Contains(cell, []byte("."))
	if ofElements.wrongFamily.count+ofElements.tooLong.count > 0 || p.elements.scale == 0 && isNoInteger {
		s.wrongFamily.add(cell, line)
	}
}

// mergeFields joins those of two files.
func mergeFields(ours, theirs []manifests.Field) []manifests.Field {
	for _, f := range theirs {
		i := slices.IndexFunc(ours, func(have manifests.Field) bool { return slices.Equal(have.Path, f.Path) })
		if i < 0 {
			ours = append(ours, f)
			continue
		}
		ours[i].Count += f.Count
		if ours[i].Type.Family != f.Type.Family && f.Type.Family != "" {
			ours[i].Type = manifests.ParseType("json", manifests.Postgres)
		}
	}
	return ours
}

// fieldsOf also gives a key within an object its rate, so that a file may lack a rare one.
func (c *Counter) fieldsOf(p *Plan, stats *columnStats) []manifests.Field {
	fields := append(stats.fields.export(), p.declared...)
	if !p.IsKey || c.total.rows == 0 || fields == nil && stats.fields != nil {
		return fields
	}
	if fields == nil {
		fields = []manifests.Field{{}}
	}
	fields[0].Rate = max(float64(c.total.rows-stats.nulls.count), 0.5) / float64(c.total.rows)
	return fields
}
