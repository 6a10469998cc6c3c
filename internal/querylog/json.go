package querylog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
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

func (j *jsonReader) take(line int) {
	var r record
	j.objects++
	for key, raw := range j.object {
		f := fieldNamed(key)
		j.hasQuery = j.hasQuery || f == fieldSQL || f == fieldSeverity || f == fieldDirect || f == fieldBase
		var text string
		if f == 0 || string(raw) == "null" {
			continue
		} else if raw[0] != '"' || json.Unmarshal(raw, &text) != nil {
			text = string(raw)
		}
		r[f] = max(r[f], text) // of two keys with one meaning, the same wins every time
	}
	clear(j.object)
	if r[fieldSeverity] != "" {
		j.server.message(&r, line)
	} else if e := r.entry(line); e.SQL != "" {
		j.server.add(e)
	}
}

func (j *jsonReader) finish(err error) error {
	if j.server.flush(); err == nil && j.objects > 0 && !j.hasQuery {
		return errors.New("no object has a key named query_text, query or sql")
	}
	return err
}

func readJSONLines(in *bufio.Reader, add func(Entry)) error {
	j := newJSONReader(add)
	return j.finish(eachLine(in, func(line []byte, n int) error {
		if len(bytes.TrimSpace(line)) == 0 {
			return nil
		}
		if err := json.Unmarshal([]byte(asUTF8(string(line))), &j.object); err != nil {
			return errors.New("the line is not one JSON object")
		}
		j.take(n)
		return nil
	}))
}

// readJSONArray numbers the entries where other formats give their lines.
func readJSONArray(in io.Reader, add func(Entry)) error {
	j, decoder := newJSONReader(add), json.NewDecoder(in)
	_, err := decoder.Token()
	for n := 1; err == nil && decoder.More(); n++ {
		if err = decoder.Decode(&j.object); err == nil {
			j.take(n)
		}
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return j.finish(err)
}
