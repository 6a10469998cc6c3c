// Package format says what a reader of one file format is given, and what it must do. Start with [Format].
// The formats themselves are in packages of their own, and package delivery lists them.
package format

import (
	"context"
	"io"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/manifests"
)

// A Format turns a file into rows of cells.
type Format interface {
	// Recognizes reports whether a file that starts with head is in this format. A text format is shown decoded text.
	Recognizes(head []byte) bool

	// Read gives the counter the file's columns and every one of its rows. A damaged file is an error.
	Read(ctx context.Context, file File, counter *cells.Counter) (Layout, error)
}

// A File is one file of a delivery, already unpacked.
type File struct {
	cells.Origin
	InnerName string // which differs from its own within an archive
	Pinned    config.FileOptions
	Expected  *manifests.Table // nil if nothing is known

	Text  *textfile.Reader  // for a text format, which must read it to its end
	Bytes *io.SectionReader // for a binary format
}

// The limits, each far above real use.
const (
	MaxRowBytes  = 16 << 20
	MaxExpansion = 250 // times its compressed size, once a file is past freeUnpacked
	freeUnpacked = 128 << 20
)

// MaxUnpacked returns how many bytes a compressed file may unpack to.
func MaxUnpacked(compressed int64) int64 { return max(freeUnpacked, MaxExpansion*compressed) }

// EncodingError is for a line that is not in the encoding that the policy pins.
func (f File) EncodingError(line int) error {
	return f.Errorf(line, "the text is not valid %s", f.Pinned.Encoding).Try("correct encoding in the policy")
}
