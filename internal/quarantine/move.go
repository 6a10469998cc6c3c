package quarantine

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/feedgate/feedgate/internal/delivery/store"
)

// A move takes one file from one place to another.
type move struct {
	ctx      context.Context
	stores   *store.Stores
	from, to string
}

var errTaken = errors.New("another file is at")

// run moves the contents that have a hash, or any if that is empty.
func (m move) run(want string) error {
	store.Sweep(store.Folder(m.to))
	arrived, err := exists(m.ctx, m.stores, m.to)
	if err != nil {
		return err
	}
	source, err := m.stores.Stat(m.ctx, m.from)
	switch {
	case errors.Is(err, fs.ErrNotExist) && arrived:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("it has been removed, and %w", ErrGivenUp)
	case err != nil:
		return err
	}
	sum, isWanted, err := m.read(want)
	switch {
	case err != nil:
		return err
	case arrived:
		return m.finish(source, sum)
	case !isWanted:
		return fmt.Errorf("it has changed since it was checked, and %w", ErrGivenUp)
	}
	if err := m.stores.Rename(m.ctx, m.from, m.to); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return m.copy(source, sum)
}

// read returns the sum of the file that is to move, and whether it is the one that is wanted. Format 1 stored a SHA-256.
func (m move) read(want string) (sum string, isWanted bool, err error) {
	digest, older := store.NewDigest(), sha256.New()
	to := io.Writer(digest)
	if len(want) == hex.EncodedLen(sha256.Size) {
		to = io.MultiWriter(digest, older)
	}
	err = m.stores.CopyTo(m.ctx, to, m.from)
	return digest.String(), want == "" || want == digest.String() || want == hex.EncodeToString(older.Sum(nil)), err
}

// copy is for a file that cannot be renamed. What its sender went on to write would be lost, so it must have none.
func (m move) copy(source store.Entry, sum string) error {
	if store.HasWriter(m.from) {
		return fmt.Errorf("it is still being written, and %w", ErrGivenUp)
	}
	contents, err := m.stores.Open(m.ctx, m.from)
	if err != nil {
		return err
	}
	err = m.stores.Create(m.ctx, m.to, contents, source)
	_ = contents.Close()
	if err != nil {
		return err
	}
	err = m.finish(source, sum)
	if errors.Is(err, ErrGivenUp) { // the copy is of a part
		return errors.Join(fmt.Errorf("it changed while it was being copied, and %w", ErrGivenUp), m.stores.Remove(m.ctx, m.to))
	}
	return err
}

// finish removes the file from where it was, once the other place has the same.
func (m move) finish(source store.Entry, sum string) error {
	copied, err := m.stores.Sum(m.ctx, m.to)
	if err != nil {
		return err
	}
	unchanged, err := m.stores.IsUnchanged(m.ctx, source, sum)
	switch {
	case err != nil:
		return err
	case copied != sum || !unchanged || store.HasWriter(m.from):
		return fmt.Errorf("%w %s, so it %w", errTaken, m.to, ErrGivenUp)
	}
	return m.stores.Remove(m.ctx, m.from)
}
