package querylog

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/transform"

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
	in, err := decoded(r)
	if err == nil {
		err = dispatch(in, add)
	}
	if err == nil {
		return nil
	}
	var at *lineError
	if errors.As(err, &at) {
		name, err = problem.Line(name, at.line), at.err
	}
	return problem.At(name, "the query log cannot be read: %w", err).Try("export it again; docs/lineage.md lists the formats")
}

type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }

const window = 1 << 18

func decoded(r io.Reader) (*bufio.Reader, error) {
	in := bufio.NewReaderSize(r, window)
	if head, _ := in.Peek(2); bytes.Equal(head, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReaderSize(unzipped, window)
	}
	head, _ := in.Peek(128)
	if enc := textfile.UTF16(head); enc != nil {
		in = bufio.NewReaderSize(transform.NewReader(in, enc.NewDecoder()), window)
	}
	if head, _ := in.Peek(3); string(head) == "\ufeff" {
		_, _ = in.Discard(3)
	}
	if head, _ := in.Peek(window); textfile.EndsLinesWithReturns(head) {
		in = bufio.NewReaderSize(textfile.NewlinesForReturns(in), window)
	}
	return in, nil
}

func dispatch(in *bufio.Reader, add func(Entry)) error {
	head, err := in.Peek(window)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0: // just rotated
		return nil
	case csvlogStart.Match(start):
		return readCSVLog(in, add)
	case start[0] == '{':
		return readJSONLines(in, add)
	case start[0] == '[' && bytes.IndexAny(bytes.TrimSpace(start[1:]), "{]") == 0:
		return readJSONArray(in, add)
	}
	if separator, skip, ok := findHeader(head); ok {
		return readTable(in, separator, skip, add)
	}
	if stderrLine.Match(head) {
		return readStderr(in, add)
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
