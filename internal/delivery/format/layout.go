package format

import (
	"cmp"
	"fmt"
	"strings"
)

// A Layout is how a file is laid out. What is empty is not known. Ledgers store it.
type Layout struct {
	Format    string `json:"format,omitempty"`
	Separator string `json:"separator,omitempty"`
	Encoding  string `json:"encoding,omitempty"` // plain ASCII tells nothing
	HeaderRow string `json:"header_row,omitempty"`
}

// Since describes how l differs from an earlier layout, and returns l with its blanks filled from that.
func (l Layout) Since(earlier Layout) (changes string, merged Layout) {
	var found []string
	compare := func(what, was, now string) string {
		if was != "" && now != "" && !strings.EqualFold(was, now) {
			found = append(found, fmt.Sprintf("%s changed from %s to %s", what, was, now))
		}
		return cmp.Or(now, was)
	}
	merged.Format = compare("format", earlier.Format, l.Format)
	merged.Separator = compare("separator", earlier.Separator, l.Separator)
	merged.Encoding = compare("encoding", earlier.Encoding, l.Encoding)
	merged.HeaderRow = compare("header row", earlier.HeaderRow, l.HeaderRow)
	return strings.Join(found, ", "), merged
}

// NoHeader is the header row of a file that was found to have none.
const NoHeader = "none"
