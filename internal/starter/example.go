package starter

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/testdata/example"
)

// Example writes the example estate around a policy file, and says what to try. If any of its names is taken, it writes nothing.
func Example(policy string) (notes []string, err error) {
	place := func(name string) string {
		if name == config.DefaultFile {
			return policy
		}
		return filepath.Join(filepath.Dir(policy), name)
	}
	top, _ := example.Files.ReadDir(".")
	for _, entry := range top {
		if _, err := os.Lstat(place(entry.Name())); err == nil {
			return nil, problem.At(place(entry.Name()), "it exists, so the example was not written").Try("run this in an empty folder")
		}
	}
	notes = []string{"Try: feedgate check", "Then: feedgate check --source deliveries/column-dropped.csv"}
	return notes, fs.WalkDir(example.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, _ := example.Files.ReadFile(name)
		return textfile.Replace(place(name), data)
	})
}
