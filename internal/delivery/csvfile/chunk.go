package csvfile

import (
	"bytes"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/textfile"
)

// A chunk is some whole records, and then what they held.
type chunk struct {
	data []byte
	line int
	last bool

	counted chan struct{} // is closed once the fields below are set
	decoded textfile.Piece
	batch   *cells.Batch
	err     error
}

func (r reader) countChunk(c *chunk) error {
	if i := bytes.IndexByte(c.data, 0); i >= 0 {
		return r.file.Errorf(c.line+countLines(c.data[:i]), "there is a NUL byte, so the file is binary or damaged").Try(cells.AskAgain)
	}
	var valid bool
	c.decoded, valid = r.file.Text.DecodePiece(c.data)
	text := c.decoded.Text
	if !valid {
		return r.file.EncodingError(c.line + countLines(text))
	}
	if c.last {
		text = r.withoutTrailer(text, c.line)
	}
	c.batch = r.counter.NewBatch()
	records := csvlayout.NewSplitter(text, r.dialect, c.line)
	for records.More() {
		line := records.Line()
		row, err := records.Next()
		if err != nil {
			return r.file.Errorf(line, "%w", err).
				Try(cells.AskAgain + `; or, if its quotes are not doubled, set quotes = "backslash" or "none"`)
		}
		if err := r.grid.Count(c.batch, row, nil, line); err != nil {
			return err
		}
	}
	return nil
}

func (r reader) withoutTrailer(text []byte, line int) []byte {
	kept := r.grid.DropTrailer(csvlayout.Rows(text, r.dialect, line))
	if len(kept) == 0 {
		return nil
	}
	return text[:kept[len(kept)-1].End]
}
