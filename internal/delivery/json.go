package delivery

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/words"
)

// A jsonFile gathers its columns as it goes: a key counts if any row has it.
type jsonFile struct {
	*part
	byPath  map[string]int // the column for each dotted path, as the file spells it
	byName  map[string]int
	objects map[string]bool // the paths that have held an object (true), or only null
	batch   batch
	cells   [][]byte
	kinds   []kind
	line    int
}

func (p *part) readJSON(in *bufio.Reader, array bool) (*Delivery, error) {
	f := jsonFile{part: p, byPath: map[string]int{}, byName: map[string]int{}, objects: map[string]bool{}}
	p.layout = Layout{Format: "JSON"}
	if p.Table != nil {
		for _, c := range p.Table.Columns { // in the expected order, since keys have none
			f.column(c.Name)
		}
	}
	lines := &lineCounter{Reader: in, line: 1}
	decoder := json.NewDecoder(lines)
	var err error
	if array {
		_, err = decoder.Token()
	}
	for raw := json.RawMessage(nil); err == nil && decoder.More(); {
		if err = cmp.Or(decoder.Decode(&raw), p.ctx.Err()); err == nil {
			f.line = lines.at(decoder.InputOffset() - int64(len(raw)))
			if err := f.row(mendUTF8(raw)); err != nil {
				return nil, err
			}
		}
	}
	if err == nil && array {
		if _, err = decoder.Token(); errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
	}
	if err == nil {
		if _, err = decoder.Token(); err == nil {
			err = errors.New("there is more after the array")
		}
	}
	if !errors.Is(err, io.EOF) {
		unread, _ := io.ReadAll(decoder.Buffered())
		return nil, p.readError(lines.at(decoder.InputOffset()+int64(len(unread)-len(bytes.TrimLeft(unread, ", \t\r\n")))), err)
	}
	return f.finish()
}

// A lineCounter tells the line of an offset that the decoder has reached, and stops a row without end.
type lineCounter struct {
	io.Reader
	unasked []byte // what was read after the last offset asked about
	offset  int64
	line    int
}

func (c *lineCounter) Read(b []byte) (int, error) {
	if len(c.unasked) > 3*maxRecord { // the last row, this one, and what is read ahead
		return 0, errors.New("a row is longer than 16 MiB")
	}
	n, err := c.Reader.Read(b)
	c.unasked = append(c.unasked, b[:n]...)
	return n, err
}

func (c *lineCounter) at(offset int64) int {
	n := min(int(offset-c.offset), len(c.unasked))
	c.line += bytes.Count(c.unasked[:n], []byte("\n"))
	c.unasked, c.offset = c.unasked[n:], offset
	return c.line
}

func (f *jsonFile) column(path string) int {
	name := path
	if f.Table != nil {
		if i := f.Table.Find(path); i >= 0 {
			name = f.Table.Columns[i].Name
		}
	}
	i, ok := f.byName[name]
	if !ok {
		f.planColumn(name)
		i = len(f.columns) - 1
		f.byName[name], f.cells, f.kinds = i, append(f.cells, nil), append(f.kinds, null)
		f.batch.columns = append(f.batch.columns, stats{nulls: tally{count: f.batch.rows, line: f.batch.first}})
	}
	f.byPath[path] = i
	return i
}

func (f *jsonFile) row(raw []byte) error {
	if raw[0] != '{' {
		return f.fail(f.line, "each row must be one JSON object", "the row is not an object")
	}
	for i := range f.kinds {
		f.cells[i], f.kinds[i] = nil, null
	}
	if err := f.object(raw, "", 1); err != nil {
		return err
	}
	if f.countRow(&f.batch, f.cells, f.kinds, f.line); f.batch.rows == 10_000 {
		f.takeIn(&f.batch)
		f.batch = f.newBatch()
	}
	return nil
}

func (f *jsonFile) object(raw []byte, prefix string, depth int) error {
	if depth > maxNesting {
		return f.fail(f.line, "declare the outer field as a json column", "objects are nested more than %d deep", maxNesting)
	}
	for key, value := range members(raw) {
		path := prefix + string(key)
		i, ok := f.byPath[path]
		expected := ok && f.columns[i].expected || !ok && !f.objects[path] && f.Table != nil && f.Table.Find(path) >= 0
		if !expected && (value[0] == '{' || value[0] == 'n') {
			f.objects[path] = f.objects[path] || value[0] == '{'
		}
		if value[0] == '{' && !expected {
			if err := f.object(value, path+".", depth+1); err != nil {
				return err
			}
			continue
		}
		if !ok {
			if i = f.column(path); len(f.columns) > maxColumns {
				return f.fail(f.line, "declare the field whose keys are data as a json column", "there are more than %s keys", words.Number(maxColumns))
			}
		}
		if f.kinds[i] != null {
			return f.fail(f.line, "remove one of them", "the row has the key %q twice", path)
		}
		f.columns[i].present = true
		f.cells[i], f.kinds[i] = cellOf(value)
	}
	return nil
}

func cellOf(value []byte) ([]byte, kind) {
	switch value[0] {
	case 'n':
		return nil, null
	case 't', 'f':
		return value, boolean
	case '{', '[':
		return value, structure
	case '"':
		return unquote(value), quotedText
	}
	return value, numeric
}

func unquote(s []byte) []byte {
	var text string
	if bytes.IndexByte(s, '\\') < 0 || json.Unmarshal(s, &text) != nil {
		return s[1 : len(s)-1]
	}
	return []byte(text)
}

// members yields the keys and values of an object that is known to be valid JSON, in their order.
func members(object []byte) func(func(key, value []byte) bool) {
	return func(yield func(key, value []byte) bool) {
		for rest := object[1:]; ; {
			if rest = bytes.TrimLeft(rest, ", \t\r\n"); rest[0] == '}' {
				return
			}
			key := rest[:valueLength(rest)]
			rest = bytes.TrimLeft(rest[len(key):], ": \t\r\n")
			value := rest[:valueLength(rest)]
			if rest = rest[len(value):]; !yield(unquote(key), value) {
				return
			}
		}
	}
}

func valueLength(b []byte) int {
	if b[0] != '"' && b[0] != '{' && b[0] != '[' {
		return bytes.IndexAny(b, ",} \t\r\n")
	}
	depth, inString := 0, false
	for i := 0; ; i++ {
		switch c := b[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		}
		if depth == 0 && !inString {
			return i + 1
		}
	}
}

func (f *jsonFile) finish() (*Delivery, error) {
	f.takeIn(&f.batch)
	if f.total.rows > 0 && f.Table != nil && !slices.ContainsFunc(f.columns, func(c *plan) bool { return c.expected && c.present }) {
		return nil, f.fail(1, "look at it: a failed request often saves its error message", "no row has any expected key, such as %q", f.columns[0].Name)
	}
	for i, c := range f.columns {
		c.present = c.present || c.expected && (f.Sparse || f.total.rows == 0)
		if c.expected || f.total.columns[i].nulls.count < f.total.rows {
			continue
		}
		// A key that is only ever null, where other rows or the table have fields, is no column: it is those fields, as NULL.
		for _, inner := range f.columns {
			if strings.HasPrefix(inner.Name, c.Name+".") {
				c.present, inner.present = false, inner.present || !f.objects[c.Name]
			}
		}
	}
	if !slices.ContainsFunc(f.columns, func(c *plan) bool { return c.present }) {
		return nil, f.fail(1, askAgain, "the file is empty: no row has any key")
	}
	return f.conclude()
}
