package delivery

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"

	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/store"
)

// headSize is how much of a file its format and layout are detected from.
const headSize = 1 << 19

var gzipMagic = []byte{0x1f, 0x8b}

// unpacked is a stored file with any compression undone.
type unpacked struct {
	stream     *bufio.Reader
	stored     store.File
	compressed bool
	temp       *os.File // holds the ranges of a compressed file
}

// unpack gives copyTo each stored byte as the stream is read.
func unpack(stored store.File, copyTo io.Writer) (*unpacked, error) {
	raw := &countingReader{Reader: io.TeeReader(stored, copyTo)}
	u := &unpacked{stream: bufio.NewReaderSize(raw, headSize), stored: stored}
	u.compressed = bytes.HasPrefix(u.head(), gzipMagic)
	if u.compressed {
		unzipped, err := gzip.NewReader(u.stream)
		if err != nil {
			return nil, err
		}
		u.stream = bufio.NewReaderSize(&expansionLimiter{Reader: unzipped, compressed: raw}, headSize)
	}
	return u, nil
}

// head returns enough of the start to tell a binary format by. An error comes again when the stream is read.
func (u *unpacked) head() []byte {
	head, _ := u.stream.Peek(16)
	return head
}

// ranges reads the stream to its end, for the digest, and returns the same bytes to be read in any order.
func (u *unpacked) ranges() (*io.SectionReader, error) {
	var source io.ReaderAt = u.stored
	sink := io.Discard
	if u.compressed {
		temp, err := os.CreateTemp("", "feedgate-*")
		if err != nil {
			return nil, err
		}
		u.temp = temp
		source, sink = temp, temp
	}
	size, err := io.Copy(sink, u.stream)
	if err != nil {
		return nil, err
	}
	// A pipe has no ranges. Were the format to find that out, it would call the file damaged.
	if _, err := source.ReadAt(make([]byte, 1), 0); err != nil {
		return nil, err
	}
	return io.NewSectionReader(source, 0, size), nil
}

func (u *unpacked) close() {
	if u.temp != nil {
		_ = u.temp.Close()
		_ = os.Remove(u.temp.Name())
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
