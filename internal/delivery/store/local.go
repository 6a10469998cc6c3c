package store

import (
	"context"
	"os"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
)

// local is this machine's file system.
type local struct{}

func (local) List(_ context.Context, dir, pattern string) ([]string, error) {
	files, err := glob.Find(dir, pattern)
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths, err
}

func (local) Size(_ context.Context, path string) (int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, problem.File(path, err)
	}
	return info.Size(), nil
}

func (local) Open(_ context.Context, path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, problem.File(path, err)
	}
	return file, nil
}
