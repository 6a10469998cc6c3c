package delivery

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/parquetfile"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/scratch"
)

// headSize is how much of a file its format and layout are detected from.
const headSize = 1 << 19

// maxLayers is how many times over a file may be packed.
const maxLayers = 3

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
	zstdSkip  = []byte{0x50, 0x2a, 0x4d, 0x18} // with which pzstd starts
	zipMagic  = []byte("PK\x03\x04")
	emptyZip  = []byte("PK\x05\x06")
)

// unpacked is a stored file with any compression undone.
type unpacked struct {
	name   string // that it has within an archive, or else its own
	stream *bufio.Reader
	whole  *io.SectionReader // the same bytes, once their ranges have been asked for

	entry    store.Entry
	stored   *store.File
	raw      *countingReader
	isPacked bool
	closers  []func() error
}

// newUnpacked gives copyTo each stored byte as the stream is read.
func newUnpacked(entry store.Entry, stored *store.File, copyTo io.Writer) *unpacked {
	raw := &countingReader{Reader: io.TeeReader(stored, copyTo)}
	return &unpacked{name: entry.Location, stream: bufio.NewReaderSize(raw, headSize), entry: entry, stored: stored, raw: raw}
}

// unpack takes off each layer of compression.
func (u *unpacked) unpack() error {
	for range maxLayers + 1 {
		inner, err := u.within()
		if inner == nil || err != nil {
			return err
		}
		u.closers = append(u.closers, inner.Close)
		u.stream = bufio.NewReaderSize(&expansionLimiter{Reader: inner, compressed: u.raw}, headSize)
		u.whole, u.isPacked = nil, true
	}
	return problem.New("it is packed more than %d times over", maxLayers).Try("unpack it first")
}

// within returns nil if the stream is not packed.
func (u *unpacked) within() (io.ReadCloser, error) {
	switch head := u.head(); {
	case bytes.HasPrefix(head, gzipMagic):
		return gzip.NewReader(u.stream)
	case bytes.HasPrefix(head, zstdMagic), bytes.HasPrefix(head, zstdSkip):
		decoder, err := zstd.NewReader(u.stream, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		return decoder.IOReadCloser(), err
	case bytes.HasPrefix(head, zipMagic), bytes.HasPrefix(head, emptyZip):
		return u.withinZip()
	}
	return nil, nil
}

// head returns enough of the start to tell a binary format by. An error comes again when the stream is read.
func (u *unpacked) head() []byte {
	if u.whole != nil {
		head := make([]byte, 16)
		n, _ := u.whole.ReadAt(head, 0)
		return head[:n]
	}
	head, _ := u.stream.Peek(16)
	return head
}

// takeRanges reports whether the file is Parquet, in which case it need not be streamed at all.
func (u *unpacked) takeRanges() bool {
	u.whole = io.NewSectionReader(u.stored, 0, u.entry.Size)
	if !(parquetfile.Format{}).Recognizes(u.head()) {
		u.whole = nil
	}
	return u.whole != nil
}

// ranges reads the stream to its end, for the digest, and returns the same bytes to be read in any order.
func (u *unpacked) ranges() (*io.SectionReader, error) {
	if u.whole != nil {
		return u.whole, nil
	}
	var source io.ReaderAt = u.stored
	sink := io.Discard
	if isPipe := u.entry.Version == ""; u.isPacked || isPipe || store.IsRemote(u.entry.Location) {
		temp, err := scratch.File()
		if err != nil {
			return nil, err
		}
		u.closers = append(u.closers, temp.Close)
		source, sink = temp, temp
	}
	size, err := io.Copy(sink, u.stream)
	if err != nil {
		return nil, err
	}
	u.whole = io.NewSectionReader(source, 0, size)
	return u.whole, nil
}

func (u *unpacked) close() {
	for _, end := range slices.Backward(u.closers) {
		_ = end()
	}
}

type countingReader struct {
	io.Reader
	count int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count += int64(n)
	return n, err
}

// An expansionLimiter refuses a file that is made to unpack without end.
type expansionLimiter struct {
	io.Reader
	compressed *countingReader
	count      int64
}

func (l *expansionLimiter) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.count += int64(n)
	if l.count > format.MaxUnpacked(l.compressed.count) {
		return n, fmt.Errorf("it unpacks to more than %d times its size", format.MaxExpansion)
	}
	return n, err
}
