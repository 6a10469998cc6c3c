package querylog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
)

// maxRecord bounds one line or record of a log.
const maxRecord = 64 << 20

var (
	csvlogStart = regexp.MustCompile(`^"?\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[^,\n]{0,20},[^\n]*,[0-9a-f]+\.[0-9a-f]+,\d+,`)
	stderrLine  = regexp.MustCompile(`(?m)^[^"\n]*\b(LOG|ERROR|FATAL|STATEMENT|DETAIL):  `)
)

// Read calls add with each entry of a log. The format and the encoding are detected. The name is for messages.
func Read(name string, r io.Reader, add func(Entry)) error {
	text, err := openText(r)
	if err == nil {
		err = readEntries(text, add)
	}
	if err == nil {
		return nil
	}
	if at, ok := errors.AsType[*lineError](err); ok {
		name = problem.Line(name, at.line)
		err = at.err
	}
	return problem.At(name, "the query log cannot be read: %w", err).Try("export it again; docs/lineage.md lists the formats")
}

type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }

// headSize is how much of a log its format is detected from.
const headSize = 1 << 18

var gzipMagic = []byte{0x1f, 0x8b}

func openText(r io.Reader) (*textfile.Reader, error) {
	in := bufio.NewReaderSize(r, headSize)
	magic, _ := in.Peek(len(gzipMagic))
	if bytes.Equal(magic, gzipMagic) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReaderSize(unzipped, headSize)
	}
	return textfile.NewReader(in, "")
}

func readEntries(text *textfile.Reader, add func(Entry)) error {
	start := bytes.TrimSpace(text.Head)
	switch {
	case len(start) == 0: // just rotated
		return nil
	case csvlogStart.Match(start):
		return readCSVLog(text, add)
	case start[0] == '{':
		return readJSONLines(text, add)
	case start[0] == '[' && bytes.IndexAny(bytes.TrimSpace(start[1:]), "{]") == 0:
		return readJSONArray(text, add)
	}
	if layout, ok := sniffTable(text.Head); ok {
		return readTable(text, layout, add)
	}
	if stderrLine.Match(text.Head) {
		return readStderr(text, add)
	}
	return errors.New("it is no PostgreSQL log, and has no column named query_text, query or sql")
}

// eachLine calls f with each line, without its end, and its number.
func eachLine(in io.Reader, f func(line []byte, n int) error) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRecord)
	n := 0
	for lines.Scan() {
		n++
		if err := f(lines.Bytes(), n); err != nil {
			return &lineError{n, err}
		}
	}
	if err := lines.Err(); err != nil {
		return &lineError{n + 1, err}
	}
	return nil
}
