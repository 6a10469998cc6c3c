package jsonfile

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/feedgate/feedgate/internal/delivery/cells"
)

// tokens steps through one row. encoding/json has checked it already, but its own tokens allocate for every value.
type tokens struct {
	jsontext.Decoder
	buffer bytes.Buffer // which the decoder reads in place
	row    []byte
}

func (t *tokens) reset(row []byte) {
	t.row = row
	t.buffer = *bytes.NewBuffer(row)
	t.Reset(&t.buffer, cells.Lenient...)
}

// cell reads the next key or value. The text is good for as long as the row is.
func (t *tokens) cell() (text []byte, kind cells.Kind, err error) {
	value, err := t.ReadValue()
	if err != nil {
		return nil, cells.Null, err
	}
	end := int(t.InputOffset())
	text = t.row[end-len(value) : end]
	switch text[0] {
	case 'n':
		return nil, cells.Null, nil
	case 't', 'f':
		return text, cells.Boolean, nil
	case '{', '[':
		return text, cells.Nested, nil
	case '"':
		return unquote(text), cells.String, nil
	}
	return text, cells.Number, nil
}

func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // it replaces what it complains of
	return text
}
