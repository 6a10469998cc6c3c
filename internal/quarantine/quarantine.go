// Package quarantine moves held files aside, and back.
//
// A move is recorded before it is made, and can be repeated: after a crash the file is whole in
// one place or both, and the next call finishes the job. Nothing is ever overwritten.
package quarantine

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/feedgate/feedgate/internal/problem"
)

// A File is one held file.
type File struct {
	Home      string `json:"home"`
	Held      string `json:"held"`
	Hash      string `json:"hash"` // tells it from a later delivery at the same path
	Returning bool   `json:"returning,omitempty"`
}

const verdictSuffix = ".verdict.json"

// Identify notes where a file is and what it holds.
func Identify(path string) (f File, err error) {
	if f.Home, err = filepath.Abs(path); err == nil {
		f.Hash, err = hash(path)
	}
	return f, err
}

// Place adds f to those held, under a free name in dir, unless it is among them already.
func Place(held []File, f File, dir string) ([]File, error) {
	if slices.ContainsFunc(held, func(h File) bool { return h.Home == f.Home && h.Hash == f.Hash }) {
		return held, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return held, err
	}
	stem, ending, _ := strings.Cut(filepath.Base(f.Home), ".")
	f.Held = filepath.Join(dir, filepath.Base(f.Home))
	for n := 2; isTaken(f.Held, held); n++ {
		f.Held = filepath.Join(dir, strings.TrimSuffix(fmt.Sprintf("%s-%d.%s", stem, n, ending), "."))
	}
	return append(held, f), nil
}

func isTaken(path string, held []File) bool {
	isPromised := slices.ContainsFunc(held, func(h File) bool { return h.Held == path })
	return isPromised || exists(path) || exists(path+verdictSuffix)
}

// Matches reports whether the file was at a path, or within a folder or a glob, that is relative to dir.
func (f File) Matches(dir, pattern string) bool {
	if !filepath.IsAbs(pattern) {
		pattern, _ = filepath.Abs(filepath.Join(dir, pattern))
	}
	matched, _ := doublestar.PathMatch(pattern, f.Home)
	return matched || f.Home == pattern || strings.HasPrefix(f.Home, pattern+string(filepath.Separator))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Enter moves the file in, and writes its verdict beside it.
func (f File) Enter(verdict []byte) error {
	err := move(f.Home, f.Held, f.Hash)
	if err == nil && !exists(f.Held+verdictSuffix) {
		err = publish(strings.NewReader(string(verdict)), f.Held+verdictSuffix, 0o644)
	}
	if err != nil {
		return problem.At(f.Home, "could not be moved to quarantine: %w", err).
			Try("the load is held all the same; keep other loaders away from the file")
	}
	return nil
}

// Leave puts the file back.
func (f File) Leave() error {
	if err := move(f.Held, f.Home, f.Hash); err != nil {
		return problem.At(f.Held, "stays in quarantine: %w", err).Try("load it with --source, or move it by hand")
	}
	_ = os.Remove(f.Held + verdictSuffix)
	return nil
}

// move puts the contents with the given hash at to, and only then removes them from from.
func move(from, to, want string) error {
	if there, _ := hash(from); there != want {
		if there, _ := hash(to); there != want {
			return errors.New("it has been changed or removed")
		}
		return nil
	}
	if there, err := hash(to); errors.Is(err, fs.ErrNotExist) {
		err := duplicate(from, to)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	} else if there != want {
		return fmt.Errorf("another file is at %s", to)
	}
	if there, _ := hash(to); there != want {
		return fmt.Errorf("the copy at %s differs", to)
	}
	if dir, err := os.Open(filepath.Dir(to)); err == nil { // so that the new name outlasts a crash
		_, _ = dir.Sync(), dir.Close()
	}
	if err := os.Remove(from); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func duplicate(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	// A copy, not a link: were both names left after a crash, a sender that rewrites one would change the other.
	if err := publish(in, to, info.Mode().Perm()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// publish makes a file appear whole or not at all, and fails if the name is taken.
func publish(contents io.Reader, path string, mode fs.FileMode) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".feedgate-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, contents)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	err = os.Link(temp.Name(), path)
	if err != nil && !exists(path) { // a file system without links
		return os.Rename(temp.Name(), path)
	}
	return err
}

func hash(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}
