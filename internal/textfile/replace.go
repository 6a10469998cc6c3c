package textfile

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/feedgate/feedgate/internal/problem"
)

// Replace writes a file in one step, so that a crash leaves the old one.
func Replace(name string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() { // such as /dev/stdout
		return os.WriteFile(name, data, mode)
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if info, err := os.Stat(name); err == nil {
		mode = info.Mode().Perm()
	}
	err := os.MkdirAll(filepath.Dir(name), 0o755)
	if err == nil {
		err = os.WriteFile(name+".new", data, mode)
	}
	if err == nil {
		err = os.Rename(name+".new", name)
	}
	if err != nil {
		return problem.At(name, "cannot be written: %w", err).Try("check the folder's permissions and free space")
	}
	return nil
}
