package store

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"

	"github.com/zeebo/xxh3"
)

// A File is read once from its start to its end, or in ranges.
type File struct {
	source source
	call   *call
	err    error
}

// Open opens a file, which the caller closes.
func (s *Stores) Open(ctx context.Context, location string) (*File, error) {
	c, err := s.begin(ctx, location)
	if err != nil {
		return nil, err
	}
	opened, err := c.open(c.ctx, c.path)
	if err != nil {
		defer c.end()
		return nil, c.explain(err)
	}
	c.silence.Stop()
	return &File{source: opened, call: c}, nil
}

func (f *File) Read(p []byte) (int, error) {
	f.call.heard()
	return f.answered(f.source.Read(p))
}

// ReadAt is not for several goroutines at once.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	f.call.heard()
	return f.answered(f.source.ReadAt(p, offset))
}

func (f *File) answered(n int, err error) (int, error) {
	f.call.silence.Stop()            // the time between reads is the reader's own
	if err == nil || err == io.EOF { //nolint:errorlint // one that is wrapped is a connection's, and no end of the file
		return n, err
	}
	f.err = f.call.explain(err)
	return n, f.err
}

// Err is the store's own failure, if there was one. What is built on a file may take that for damage.
func (f *File) Err() error { return f.err }

// Close ends the reading.
func (f *File) Close() error {
	defer f.call.end()
	f.call.heard()
	return f.source.Close()
}

// Sum reads a file, and returns the digest of its contents.
func (s *Stores) Sum(ctx context.Context, location string) (string, error) {
	digest := NewDigest()
	if err := s.CopyTo(ctx, digest, location); err != nil {
		return "", err
	}
	return digest.String(), nil
}

// CopyTo writes out all of a file.
func (s *Stores) CopyTo(ctx context.Context, to io.Writer, location string) error {
	f, err := s.Open(ctx, location)
	if err != nil {
		return err
	}
	defer f.Close()
	_, err = io.CopyBuffer(to, f, make([]byte, 1<<19))
	return err
}

// A Digest identifies the bytes that are written to it. Ledgers store it.
type Digest struct{ *xxh3.Hasher }

// NewDigest returns that of no bytes.
func NewDigest() Digest { return Digest{xxh3.New()} }

func (d Digest) String() string {
	sum := d.Sum128().Bytes()
	return hex.EncodeToString(sum[:])
}

// IsUnchanged reports whether a file is still as it was. Where its version leaves doubt, its contents decide, if their sum is given.
func (s *Stores) IsUnchanged(ctx context.Context, was Entry, sum string) (bool, error) {
	if was.Version == "" {
		return true, nil
	}
	now, err := s.Stat(ctx, was.Location)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false, nil
	case err != nil || now.Size != was.Size:
		return false, err
	case sum == "" || now.Version == was.Version && !was.Fresh:
		return now.Version == was.Version, nil
	}
	found, err := s.Sum(ctx, was.Location)
	return found == sum, err
}
