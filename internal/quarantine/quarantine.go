// Package quarantine moves held files aside, and back, within a store or between two.
//
// A move is recorded before it is made, and can be repeated: after a crash the file is whole in
// one place or both, and the next call finishes the job. Nothing is ever overwritten.
package quarantine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/problem"
)

// A File is one held file.
type File struct {
	Home      string    `json:"home"`
	Held      string    `json:"held"`
	Hash      string    `json:"hash"`             // tells it from a later delivery at the same place
	Changed   time.Time `json:"changed,omitzero"` // at home, since a copy in a bucket has a time of its own
	Returning bool      `json:"returning,omitempty"`
}

const verdictSuffix = ".verdict.json"

// ErrGivenUp is in the error for a move that no retry could make.
var ErrGivenUp = errors.New("is left where it is")

// FreeName returns a place in a folder for the file from home, which no file has and none that is held has been promised.
func FreeName(ctx context.Context, stores *store.Stores, folder, home string, held []File) (string, error) {
	name := path.Base(home)
	stem, ending, _ := strings.Cut(name, ".")
	for n := 2; ; n++ {
		place := store.Join(store.Absolute(folder), name)
		taken, err := exists(ctx, stores, place)
		if err == nil && !taken {
			taken, err = exists(ctx, stores, place+verdictSuffix)
		}
		if err != nil || !taken && !slices.ContainsFunc(held, func(h File) bool { return h.Held == place }) {
			return place, err
		}
		name = strings.TrimSuffix(fmt.Sprintf("%s-%d.%s", stem, n, ending), ".")
	}
}

func exists(ctx context.Context, stores *store.Stores, location string) (bool, error) {
	_, err := stores.Stat(ctx, location)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Enter moves the file in, and writes its verdict beside it. A later delivery at its home is left alone.
func (f File) Enter(ctx context.Context, stores *store.Stores, verdict []byte) error {
	m := move{ctx, stores, f.Home, f.Held}
	err := m.run(f.Hash)
	if err == nil || errors.Is(err, errTaken) {
		err = stores.Create(ctx, f.Held+verdictSuffix, bytes.NewReader(verdict), store.Entry{Changed: time.Now()})
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return problem.At(f.Home, "could not be moved to quarantine: %w", err).
			Try("the load is held all the same; keep other loaders away from the file")
	}
	return nil
}

// Leave puts the file back, with whatever its sender has since added to it.
func (f File) Leave(ctx context.Context, stores *store.Stores) error {
	if err := (move{ctx, stores, f.Held, f.Home}).run(""); err != nil {
		return problem.At(f.Held, "stays in quarantine: %w", err).Try("load it with --source, or move it by hand")
	}
	_ = stores.Remove(ctx, f.Held+verdictSuffix)
	return nil
}
