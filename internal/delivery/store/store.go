// Package store is where the bytes of a delivery come from: this machine, a bucket, or an SFTP server. It gives them no meaning.
//
// Start with [Stores.Find]. A location is a path or a URL, and never holds a secret. A store that refuses, falls silent or
// breaks off is an error that names the cause, and is never taken for one that has no file.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"
)

// An Entry is a file as it was at one moment.
type Entry struct {
	Location string
	Size     int64
	Changed  time.Time
	Mode     fs.FileMode // 0 where there are no permissions
	Version  string      // changes when the contents do, and sometimes when they do not; empty for a pipe
	Fresh    bool        // it changed so lately that another change might leave the version as it is
}

// A backend is one bucket, server or file system. Its paths have no scheme or host, and what is missing is [fs.ErrNotExist].
type backend interface {
	stat(ctx context.Context, path string) (Entry, error)
	// list calls found with each file that matches a glob below a folder, and heard whenever the store answers.
	list(ctx context.Context, folder, pattern string, heard func(), found func(name string, e Entry)) error
	// open returns what lasts as long as ctx.
	open(ctx context.Context, path string) (source, error)
	// create makes a file appear whole or not at all. A name that is taken is [fs.ErrExist].
	create(ctx context.Context, path string, contents io.Reader, like Entry) error
	remove(ctx context.Context, path string) error
	io.Closer
}

type source interface {
	io.ReadCloser
	io.ReaderAt
}

// A renamer can move a file so that whoever is still writing to it goes on writing to it.
type renamer interface {
	// rename returns [errors.ErrUnsupported] between file systems.
	rename(ctx context.Context, from, to string) error
}

var errFolder = errors.New("is a folder")

// A kind is one scheme's way to connect.
type kind struct {
	connect func(context.Context, address) (backend, error)
	hint    string // for a refusal
}

// kinds has a line for each URL scheme.
var kinds = map[string]kind{
	"":       {connectLocal, "check that it is a file, and that this user may read it"},
	"s3":     {connectS3, "check the bucket's name, that the AWS credentials may list and read it, and AWS_REGION or AWS_ENDPOINT_URL"},
	"gs":     {connectGCS, "check the bucket's name, and that the account of GOOGLE_APPLICATION_CREDENTIALS may list and read it"},
	"azblob": {connectAzure, "check the container's name, AZURE_STORAGE_ACCOUNT, and that the key, token or identity may list and read it"},
	"sftp":   {connectSFTP, "check the host, the user and the path, and the password or FEEDGATE_SFTP_KEY"},
}

// Stores are those of one command. Each is connected to once, when it is first needed. The zero value is ready.
type Stores struct {
	Patience time.Duration // how long a store may be silent; 30 seconds if not set

	sites map[string]*site // by their roots
}

// A site is one bucket or server.
type site struct {
	address // with any password and options
	backend backend
}

// Close ends the connections. The stores may be used again.
func (s *Stores) Close() {
	for _, site := range s.sites {
		site.disconnect()
	}
}

func (s *site) disconnect() {
	if s.backend != nil {
		_ = s.backend.Close()
		s.backend = nil
	}
}

// Resolve returns the location that a path or a URL stands for. A relative path is taken from dir.
// A URL's password and options are kept back, for when its store is connected to.
func (s *Stores) Resolve(dir, written string) (string, error) {
	a, err := parseAddress(written)
	switch {
	case err != nil:
		return "", err
	case a.scheme == "" && !filepath.IsAbs(written):
		return filepath.Join(dir, written), nil
	case a.scheme == "":
		return written, nil
	}
	site := s.siteOf(a)
	if a.password != nil {
		site.password = a.password
	}
	if a.options != nil {
		site.options = a.options
	}
	return a.root() + a.path, nil
}

func (s *Stores) siteOf(a address) *site {
	if s.sites == nil {
		s.sites = map[string]*site{}
	}
	if s.sites[a.root()] == nil {
		s.sites[a.root()] = &site{address: a}
	}
	return s.sites[a.root()]
}

// Stat returns a file as it is now. A missing one is [fs.ErrNotExist].
func (s *Stores) Stat(ctx context.Context, location string) (e Entry, err error) {
	err = s.do(ctx, location, func(c *call) (err error) {
		e, err = c.stat(c.ctx, c.path)
		return err
	})
	e.Location = location
	return e, err
}

// Create makes a file appear whole or not at all, with the time and permissions of another. A name that is taken is [fs.ErrExist].
func (s *Stores) Create(ctx context.Context, location string, contents io.Reader, like Entry) error {
	return s.do(ctx, location, func(c *call) error {
		return c.create(c.ctx, c.path, io.TeeReader(contents, progress(c.heard)), like)
	})
}

// Remove removes a file, if it is there.
func (s *Stores) Remove(ctx context.Context, location string) error {
	return s.do(ctx, location, func(c *call) error {
		if err := c.remove(c.ctx, c.path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// Rename moves a file to a name that is free. It returns [errors.ErrUnsupported] where that would take a copy.
func (s *Stores) Rename(ctx context.Context, from, to string) error {
	there := splitLocation(to)
	return s.do(ctx, from, func(c *call) error {
		r, canRename := c.backend.(renamer)
		if !canRename || there.root() != c.site.root() {
			return errors.ErrUnsupported
		}
		return r.rename(c.ctx, c.path, there.path)
	})
}

// coarseClock is how far apart two changes must be, where times are kept in whole seconds, to be told apart for certain.
const coarseClock = 3 * time.Second

// bySizeAndTime is the entry of a file of which no more is known.
func bySizeAndTime(size int64, changed time.Time) Entry {
	return Entry{Size: size, Changed: changed, Version: fmt.Sprint(size, "@", changed.Unix()), Fresh: time.Since(changed) < coarseClock}
}
