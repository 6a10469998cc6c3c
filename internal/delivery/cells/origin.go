package cells

import (
	"errors"
	"io"

	"github.com/feedgate/feedgate/internal/problem"
)

// AskAgain is the next step for a file that did not arrive whole.
const AskAgain = "ask the source to send the file again"

// An Origin is the file that cells come from, as errors, notes and findings name it.
type Origin struct {
	Name   string
	Prefix string // of places and notes, if the delivery has several files
	Unit   string // what places count: "line" or "row"
}

// Errorf returns an error at a line, or about the whole file if that is 0. Follow it with Try.
func (o Origin) Errorf(line int, format string, args ...any) *problem.Error {
	return problem.At(problem.Line(o.Name, line), format, args...)
}

// ReadError explains why reading stopped at a line.
func (o Origin) ReadError(line int, err error) error {
	if hint := problem.Hint(err); hint != "" {
		return o.Errorf(line, "%w", err).Try("%s", hint)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return o.Errorf(line, "the file is cut off").Try(AskAgain)
	}
	return o.Errorf(line, "the file cannot be read: %w", err).Try(AskAgain)
}
