package jsonfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/words"
)

var linesName = regexp.MustCompile(`(?i)\.(jsonl|ndjson)(\.\w+)?$`)

// findRecords returns the file's text from its start and, if it is an envelope, the keys that lead to its rows.
func findRecords(file format.File, counter *cells.Counter) (text io.Reader, records []string, err error) {
	isLines := linesName.MatchString(file.Name) || linesName.MatchString(file.InnerName)
	switch {
	case isLines, !bytes.HasPrefix(bytes.TrimSpace(file.Text.Head), []byte("{")):
		return file.Text, nil, nil
	case file.Pinned.Records != "":
		return file.Text, strings.Split(file.Pinned.Records, "."), nil
	}
	var seen bytes.Buffer
	first := survey(io.TeeReader(io.LimitReader(file.Text, format.MaxRowBytes), &seen))
	text = io.MultiReader(&seen, file.Text)
	isExpected := file.Expected.Index().Has
	isRow := slices.ContainsFunc(first.keys, isExpected)
	if first.lists == nil && !isRow {
		first.lists = first.empty
	}
	switch {
	case first.isFollowed, first.lists == nil:
		return text, nil, nil
	case slices.ContainsFunc(first.lists, isExpected):
		counter.Note("The document is read as one row, since the feed has had %s as a column. If it has the rows, name it under records.",
			first.lists[slices.IndexFunc(first.lists, isExpected)])
		return text, nil, nil
	case len(first.lists) == 1:
		return text, first.lists, nil
	case seen.Len() >= format.MaxRowBytes, file.Expected != nil && !isRow:
		return nil, nil, severalLists(file, first.lists)
	}
	counter.Note("The document is read as one row, since it has the lists %s. If one has the rows, name it under records.",
		words.List(first.lists, 3))
	return text, nil, nil
}

func severalLists(file format.File, keys []string) error {
	return file.Errorf(1, "the document has several lists of objects: %s", words.List(keys, 3)).
		Try("name the one that has the rows, as in records = %q", keys[0])
}

// An outline is what the first object of a file has, as far as a row may go.
type outline struct {
	keys, lists, empty []string // lists are of objects
	isFollowed         bool     // by another value
}

// survey stops at any error, which reading the rows will meet and report.
func survey(text io.Reader) (o outline) {
	d := jsontext.NewDecoder(text, cells.Lenient...)
	_, err := d.ReadToken()
	for err == nil && d.PeekKind() == '"' {
		var key jsontext.Token
		if key, err = d.ReadToken(); err == nil {
			o.keys = append(o.keys, key.String())
			err = o.addValue(d, o.keys[len(o.keys)-1])
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	o.isFollowed = err == nil && d.PeekKind() != 0
	return o
}

func (o *outline) addValue(d *jsontext.Decoder, key string) error {
	if d.PeekKind() != '[' {
		return d.SkipValue()
	}
	_, err := d.ReadToken()
	switch d.PeekKind() {
	case '{':
		o.lists = append(o.lists, key)
	case ']':
		o.empty = append(o.empty, key)
	}
	for err == nil && d.StackDepth() > 1 {
		_, err = d.ReadToken()
	}
	return err
}

// An envelope is whatever stands around the rows. With no records, that is at most the brackets of an array.
type envelope struct {
	file    format.File
	decoder *json.Decoder
	lines   *lineCounter
	records []string
}

func (e envelope) fail(err error) error {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return e.file.ReadError(e.lines.lineAt(nextValueOffset(e.decoder)), err)
}

// open reads up to the first row.
func (e envelope) open(isArray bool) error {
	missing := e.file.Errorf(1, "the document has no list under %q", strings.Join(e.records, ".")).
		Try("look at it, since a failed request often saves its error message; or correct the feed's records")
	for _, key := range e.records {
		start, err := e.decoder.Token()
		found := false
		if err == nil && start == json.Delim('{') {
			found, _, err = e.passUntil(key)
		}
		if err != nil {
			return e.fail(err)
		}
		if !found {
			return missing
		}
	}
	if !isArray {
		return nil
	}
	start, err := e.decoder.Token()
	switch {
	case err != nil:
		return e.fail(err)
	case start != json.Delim('['):
		return missing
	}
	return nil
}

// passUntil passes over an object's members up to a key, and returns the keys of any lists of objects among them.
func (e envelope) passUntil(key string) (found bool, lists []string, err error) {
	for e.decoder.More() {
		name, err := e.decoder.Token()
		if err != nil || name == key {
			return err == nil, lists, err
		}
		var value json.RawMessage
		if err := e.decoder.Decode(&value); err != nil {
			return false, nil, err
		}
		e.lines.lineAt(e.decoder.InputOffset())
		if text, _ := name.(string); value[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(value[1:]), []byte("{")) {
			lists = append(lists, text)
		}
	}
	return false, lists, nil
}

// close checks what follows the last row.
func (e envelope) close(isArray bool) error {
	if isArray {
		if _, err := e.decoder.Token(); err != nil {
			return e.fail(err)
		}
	}
	for _, key := range slices.Backward(e.records) {
		repeats, lists, err := e.passUntil(key)
		switch {
		case repeats:
			return e.file.Errorf(1, "the document has the key %q twice", key).Try("remove one of them")
		case lists != nil && e.file.Pinned.Records == "": // beyond what was surveyed
			return severalLists(e.file, append([]string{key}, lists...))
		case err == nil:
			_, err = e.decoder.Token()
		}
		if err != nil {
			return e.fail(err)
		}
	}
	if _, err := e.decoder.Token(); !errors.Is(err, io.EOF) {
		return e.fail(cmp.Or(err, errors.New("there is more after the array")))
	}
	return nil
}
