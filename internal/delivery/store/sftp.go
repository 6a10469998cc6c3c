package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/feedgate/feedgate/internal/glob"
)

// A server is a connection to an SFTP server.
type server struct {
	client *sftp.Client
	conn   net.Conn
}

func connectSFTP(ctx context.Context, a address) (backend, error) {
	host := a.host
	if _, _, err := net.SplitHostPort(host); err != nil {
		host = net.JoinHostPort(strings.Trim(host, "[]"), "22")
	}
	config, done, err := signIn(a, host)
	if err != nil {
		return nil, err
	}
	defer done()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", host)
	if err != nil {
		return nil, err
	}
	s := &server{conn: conn}
	defer s.until(ctx)()
	secured, channels, requests, err := ssh.NewClientConn(conn, host, config)
	if err == nil {
		s.client, err = sftp.NewClient(ssh.NewClient(secured, channels, requests))
	}
	if err != nil {
		_ = conn.Close()
		return nil, explainHostKey(err, host)
	}
	return s, nil
}

// until cuts the connection if ctx ends before stop is called, since nothing else ends a wait for the server.
func (s *server) until(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { _ = s.conn.Close() })
}

func (s *server) Close() error { return s.conn.Close() }

// onServer takes /~/ for the user's home, as curl does.
func onServer(path string) string {
	if rest, isAtHome := strings.CutPrefix(path+"/", "/~/"); isAtHome {
		return "./" + strings.TrimSuffix(rest, "/")
	}
	return path
}

func (s *server) stat(ctx context.Context, path string) (Entry, error) {
	defer s.until(ctx)()
	info, err := s.client.Stat(onServer(path))
	switch {
	case err != nil:
		return Entry{}, err
	case info.IsDir():
		return Entry{}, errFolder
	}
	return entryOnServer(info), nil
}

func entryOnServer(info fs.FileInfo) Entry {
	e := bySizeAndTime(info.Size(), info.ModTime())
	e.Mode = info.Mode().Perm()
	return e
}

func (s *server) list(ctx context.Context, folder, pattern string, heard func(), found func(string, Entry)) error {
	defer s.until(ctx)()
	for below := []string{""}; len(below) > 0; below = below[1:] {
		infos, err := s.readFolder(path.Join(onServer(folder), below[0]))
		if err != nil {
			return err
		}
		heard()
		for _, info := range infos {
			name := path.Join(below[0], info.Name())
			switch {
			case info.IsDir() && leadsTo(pattern, name) && !glob.Hides(pattern, name):
				below = append(below, name)
			case info.Mode().IsRegular() && doublestar.MatchUnvalidated(pattern, name):
				found(name, entryOnServer(info))
			}
		}
	}
	return nil
}

// readFolder follows links to files.
func (s *server) readFolder(folder string) ([]fs.FileInfo, error) {
	infos, err := s.client.ReadDir(folder)
	for i, info := range infos {
		if info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		if target, err := s.client.Stat(path.Join(folder, info.Name())); err == nil && !target.IsDir() {
			infos[i] = target
		}
	}
	return infos, err
}

// leadsTo reports whether a pattern may match something within a folder.
func leadsTo(pattern, folder string) bool {
	steps, depth := strings.Split(pattern, "/"), strings.Count(folder, "/")+1
	return strings.Contains(pattern, "**") || len(steps) > depth && (strings.Contains(pattern, "{") ||
		doublestar.MatchUnvalidated(strings.Join(steps[:depth], "/"), folder))
}

func (s *server) open(ctx context.Context, path string) (source, error) {
	stop := s.until(ctx)
	f, err := s.client.Open(onServer(path))
	if err != nil {
		stop()
		return nil, err
	}
	return remoteFile{f, stop}, nil
}

type remoteFile struct {
	*sftp.File
	stop func() bool
}

func (f remoteFile) Close() error {
	defer f.stop()
	return f.File.Close()
}

// create writes under a name of its own for each file, so that a retry takes over what a killed run has left.
func (s *server) create(ctx context.Context, to string, contents io.Reader, like Entry) error {
	defer s.until(ctx)()
	folder, name := path.Split(onServer(to))
	temp := folder + ".feedgate-" + name
	if err := s.client.MkdirAll(folder); err != nil {
		return err
	}
	f, err := s.client.Create(temp)
	if err != nil {
		return err
	}
	_, err = f.ReadFromWithConcurrency(contents, 0)
	if err = errors.Join(err, f.Close()); err == nil {
		_ = s.client.Chtimes(temp, like.Changed, like.Changed) // which not every server allows
		err = s.renameToFree(temp, onServer(to))
	}
	if err != nil {
		_ = s.client.Remove(temp)
	}
	return err
}

func (s *server) renameToFree(from, to string) error {
	if _, err := s.client.Lstat(to); err == nil {
		return fs.ErrExist
	}
	return s.client.Rename(from, to)
}

func (s *server) rename(ctx context.Context, from, to string) error {
	defer s.until(ctx)()
	if err := s.client.MkdirAll(path.Dir(onServer(to))); err != nil {
		return err
	}
	err := s.renameToFree(onServer(from), onServer(to))
	if _, isRefusal := errors.AsType[*sftp.StatusError](err); isRefusal { // the protocol has no word for another file system
		return errors.ErrUnsupported
	}
	return err
}

func (s *server) remove(ctx context.Context, path string) error {
	defer s.until(ctx)()
	return s.client.Remove(onServer(path))
}
