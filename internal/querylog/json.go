package querylog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/feedgate/feedgate/internal/textfile"
)

// A jsonReader takes the objects of an export, or of PostgreSQL's jsonlog.
type jsonReader struct {
	server   *serverLog
	object   map[string]json.RawMessage
	objects  int
	hasQuery bool
}

func newJSONReader(add func(Entry)) *jsonReader {
	return &jsonReader{server: newServerLog(add), object: map[string]json.RawMessage{}}
}

// addObject takes in the object that was decoded last.
func (j *jsonReader) addObject(line int) {
	var r record
	j.objects++
	for key, raw := range j.object {
		f := fieldNamed(key)
		j.hasQuery = j.hasQuery || f.holdsQuery() || f == fieldSeverity
		if f != fieldIgnored {
			r[f] = max(r[f], textOf(raw)) // of two keys with one meaning, the same wins every time
		}
	}
	clear(j.object)
	if r[fieldSeverity] != "" {
		j.server.message(&r, line)
		return
	}
	if e := r.entry(line); e.SQL != "" {
		j.server.add(e)
	}
}

// textOf returns what a string holds, nothing for null, and any other value as it is written.
func textOf(raw json.RawMessage) string {
	if string(raw) == "null" {
		return ""
	}
	var text string
	if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

func (j *jsonReader) finish(err error) error {
	j.server.flush()
	if err == nil && j.objects > 0 && !j.hasQuery {
		return errors.New("no object has a key named query_text, query or sql")
	}
	return err
}

func readJSONLines(in io.Reader, add func(Entry)) error {
	j := newJSONReader(add)
	return j.finish(eachLine(in, func(line []byte, n int) error {
		if len(bytes.TrimSpace(line)) == 0 {
			return nil
		}
		text := textfile.DecodeField(string(line))
		if err := json.Unmarshal([]byte(text), &j.object); err != nil {
			return errors.New("the line is not one JSON object")
		}
		j.addObject(n)
		return nil
	}))
}

// readJSONArray numbers the entries where other formats give their lines.
func readJSONArray(in io.Reader, add func(Entry)) error {
	j := newJSONReader(add)
	decoder := json.NewDecoder(in)
	_, err := decoder.Token()
	for n := 1; err == nil && decoder.More(); n++ {
		err = decoder.Decode(&j.object)
		if err == nil {
			j.addObject(n)
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return j.finish(err)
}
