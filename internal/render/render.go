// Package render writes results as text, Markdown, JSON, JUnit or HTML. It decides nothing, and equal input gives equal bytes.
package render

import (
	"encoding/json"
	"io"

	"github.com/feedgate/feedgate/internal/problem"
)

// JSON writes v, indented.
func JSON[T any](w io.Writer, v T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(v)
}

// Error writes an error and its next step.
func Error(w io.Writer, err error) {
	_ = Text(w, err, func(p Page, err error) {
		p.line("feedgate: %s", err)
		if hint := problem.Hint(err); hint != "" {
			p.lines("feedgate: hint: " + hint)
		}
	})
}
