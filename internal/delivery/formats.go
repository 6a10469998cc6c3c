package delivery

import (
	"github.com/feedgate/feedgate/internal/delivery/csvfile"
	"github.com/feedgate/feedgate/internal/delivery/excelfile"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/jsonfile"
	"github.com/feedgate/feedgate/internal/delivery/parquetfile"
)

// content is what a format reads.
type content int

const (
	binaryContent content = iota // ranges of the bytes; these formats are asked first
	textContent                  // a stream of decoded text
)

// formats has a line for each format. A file's contents tell which it is in, since names lie.
var formats = []struct {
	format   format.Format
	reads    content
	fallback bool // it takes what no format recognizes
}{
	{format: parquetfile.Format{}, reads: binaryContent},
	{format: excelfile.Format{}, reads: binaryContent},
	{format: jsonfile.Format{}, reads: textContent},
	{format: csvfile.Format{}, reads: textContent, fallback: true},
}

// formatOf returns the format of content that starts with head, or nil.
func formatOf(c content, head []byte) format.Format {
	var fallback format.Format
	for _, entry := range formats {
		switch {
		case entry.reads != c:
		case entry.format.Recognizes(head):
			return entry.format
		case entry.fallback:
			fallback = entry.format
		}
	}
	return fallback
}
