package jsonfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/feedgate/feedgate/internal/delivery/format"
)

// eachRow calls f with each row, which is valid JSON, and the line that it starts on.
// Records are the keys that lead to the rows, in an envelope.
func eachRow(ctx context.Context, file format.File, text io.Reader, records []string, f func(row []byte, line int) error) error {
	isArray := records != nil || bytes.HasPrefix(bytes.TrimSpace(file.Text.Head), []byte("["))
	lines := &lineCounter{Reader: text, line: 1}
	decoder := json.NewDecoder(lines)
	around := envelope{file, decoder, lines, records}
	if err := around.open(isArray); err != nil {
		return err
	}
	var row json.RawMessage
	for decoder.More() {
		err := cmp.Or(decoder.Decode(&row), ctx.Err())
		if errors.Is(err, io.EOF) && records == nil { // after a comma
			return nil
		}
		if err != nil {
			return around.fail(err)
		}
		line := lines.lineAt(decoder.InputOffset() - int64(len(row)))
		decoded, valid := file.Text.DecodePiece(row)
		if !valid {
			return file.EncodingError(line)
		}
		if err := f(decoded.Text, line); err != nil {
			return err
		}
	}
	return around.close(isArray)
}

// nextValueOffset returns where the value starts that the decoder stopped at.
func nextValueOffset(decoder *json.Decoder) int64 {
	unread, _ := io.ReadAll(decoder.Buffered())
	gap := len(unread) - len(bytes.TrimLeft(unread, ", \t\r\n"))
	return decoder.InputOffset() + int64(gap)
}

// A lineCounter tells the line of an offset that the decoder has reached, and stops a row without end.
type lineCounter struct {
	io.Reader
	uncounted []byte // what was read after offset
	offset    int64  // the last that was asked about
	line      int
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if len(c.uncounted) > 3*format.MaxRowBytes { // the last row, this one, and what is read ahead
		return 0, fmt.Errorf("a row is longer than %d MiB", format.MaxRowBytes>>20)
	}
	n, err := c.Reader.Read(p)
	c.uncounted = append(c.uncounted, p[:n]...)
	return n, err
}

func (c *lineCounter) lineAt(offset int64) int {
	n := min(int(offset-c.offset), len(c.uncounted))
	c.line += bytes.Count(c.uncounted[:n], []byte("\n"))
	c.uncounted = c.uncounted[n:]
	c.offset = offset
	return c.line
}
