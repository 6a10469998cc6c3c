package models

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/internal/workspace"
)

// readRevision reads a file or a folder of the working tree as a git revision had it.
func readRevision(ctx context.Context, w workspace.Workspace, revision, path string) (set, error) {
	dir, name := path, "."
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		dir, name = filepath.Dir(path), filepath.Base(path)
	}
	git := func(args ...string) ([]byte, error) {
		return exec.CommandContext(ctx, "git", append([]string{"-C", dir, "--literal-pathspecs"}, args...)...).Output()
	}
	commit, err := git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil {
		return set{}, problem.New("%s is neither a path nor a git revision of %s", revision, path).
			Try("check the name; in a shallow clone, fetch the revision first")
	}
	revision = strings.TrimSpace(string(commit))
	listed, err := git("ls-tree", "-r", "--name-only", revision, "--", name)
	if err == nil && len(listed) == 0 && name == "." {
		return set{}, nil // the folder is new
	}
	archive, err := git("archive", revision, "--", name)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return set{}, problem.At(path, "git: %s", bytes.TrimSpace(exit.Stderr)).
			Try("if git does not keep this file, give the old one's path instead")
	}
	temp, err := os.MkdirTemp("", "feedgate-")
	if err != nil {
		return set{}, err
	}
	defer os.RemoveAll(temp)
	if err := unpack(archive, temp, name); err != nil {
		return set{}, err
	}
	return read(w, temp, name)
}

func unpack(archive []byte, dir, name string) error {
	for files := tar.NewReader(bytes.NewReader(archive)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		isWanted := header.Name == name || locate.IsDDL(header.Name)
		if !isWanted || header.Typeflag != tar.TypeReg || !filepath.IsLocal(header.Name) {
			continue
		}
		data, err := io.ReadAll(files)
		if err == nil {
			err = textfile.Replace(filepath.Join(dir, header.Name), data)
		}
		if err != nil {
			return err
		}
	}
}
