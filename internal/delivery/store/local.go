package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sys/unix"
)

// local is this machine's file system.
type local struct{}

func connectLocal(context.Context, address) (backend, error) { return local{}, nil }

func (local) Close() error { return nil }

func (local) stat(_ context.Context, path string) (Entry, error) {
	var info unix.Stat_t
	if err := unix.Stat(path, &info); err != nil {
		return Entry{}, err
	}
	e := Entry{Size: info.Size, Changed: time.Unix(info.Mtim.Unix()), Mode: fs.FileMode(info.Mode).Perm()}
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return e, errFolder
	case unix.S_IFREG:
		// A sender can set the time of change, but not this one.
		touched, tick := time.Unix(info.Ctim.Unix()), 20*time.Millisecond
		if touched.Nanosecond() == 0 {
			tick = coarseClock
		}
		e.Version, e.Fresh = fmt.Sprint(info.Size, "@", touched.UnixNano()), time.Since(touched) < tick
	}
	return e, nil
}

func (l local) list(ctx context.Context, folder, pattern string, _ func(), found func(string, Entry)) error {
	if _, err := l.stat(ctx, folder); !errors.Is(err, errFolder) {
		return cmp.Or[error](err, unix.ENOTDIR)
	}
	names, err := doublestar.Glob(os.DirFS(folder), pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	for _, name := range names {
		switch e, err := l.stat(ctx, filepath.Join(folder, name)); {
		case err == nil:
			found(name, e)
		case !errors.Is(err, fs.ErrNotExist): // or else it was moved just now
			return err
		}
	}
	return err
}

func (local) open(_ context.Context, path string) (source, error) { return os.Open(path) }

func (local) remove(_ context.Context, path string) error { return os.Remove(path) }

func (local) rename(_ context.Context, from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if _, err := os.Lstat(to); err == nil {
		return fs.ErrExist
	}
	err := os.Rename(from, to)
	if errors.Is(err, unix.EXDEV) {
		return errors.ErrUnsupported
	}
	return err
}

const tempPattern = ".feedgate-*"

func (local) create(_ context.Context, path string, contents io.Reader, like Entry) error {
	folder := filepath.Dir(path)
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(folder, tempPattern)
	if err != nil {
		return err
	}
	defer temp.Close()
	defer os.Remove(temp.Name())
	_ = unix.Flock(int(temp.Fd()), unix.LOCK_EX) // which tells Sweep that it is in use
	_, err = io.Copy(temp, contents)
	err = errors.Join(err, temp.Chmod(cmp.Or(like.Mode, 0o644)), os.Chtimes(temp.Name(), like.Changed, like.Changed), temp.Sync())
	if err != nil {
		return err
	}
	err = os.Link(temp.Name(), path)
	if err != nil && !errors.Is(err, fs.ErrExist) { // a file system without links
		err = os.Rename(temp.Name(), path)
	}
	if dir, err := os.Open(folder); err == nil { // so that the new name outlasts a crash
		_, _ = dir.Sync(), dir.Close()
	}
	return err
}

// Sweep removes what killed runs have left in a local folder.
func Sweep(folder string) {
	names, _ := fs.Glob(os.DirFS(folder), tempPattern)
	for _, name := range names {
		temp, err := os.Open(filepath.Join(folder, name))
		if err != nil {
			continue
		}
		isOurs := strings.Trim(name[len(tempPattern)-1:], "0123456789") == ""
		if isOurs && unix.Flock(int(temp.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
			_ = os.Remove(temp.Name())
		}
		_ = temp.Close()
	}
}
