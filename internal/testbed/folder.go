package testbed

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// InFolder writes the files of a txtar archive to a new folder, and makes that the test's working folder.
func InFolder(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, f := range txtar.Parse([]byte(archive)).Files {
		Write(t, f.Name, string(f.Data))
	}
}

// Write makes or replaces a file.
func Write(t testing.TB, name, text string) {
	t.Helper()
	Check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	Check(t, os.WriteFile(name, []byte(text), 0o644))
}
