// Package jsonfile reads deliveries in JSON Lines, or that are one JSON array of objects, bare or in an envelope.
// Start with [Format].
//
// A key is a column if any row has it, and the fields of a nested object are columns with dotted names.
package jsonfile

import (
	"bytes"
	"context"
	"regexp"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
)

var jsonStart = regexp.MustCompile(`^(\{\s*["}]|\[\s*[{\]])`)

// Format is JSON Lines, a JSON array, or an envelope around one.
type Format struct{}

// Recognizes looks for the start of an object, or of an array of them.
func (Format) Recognizes(head []byte) bool { return jsonStart.Match(bytes.TrimSpace(head)) }

// Read counts each object as a row.
func (Format) Read(ctx context.Context, file format.File, counter *cells.Counter) (format.Layout, error) {
	text, records, err := findRecords(file, counter)
	if err != nil {
		return format.Layout{}, err
	}
	t := newTable(file, counter)
	if err := eachRow(ctx, file, text, records, t.countRow); err != nil {
		return format.Layout{}, err
	}
	return format.Layout{Format: "JSON"}, t.finish()
}
