package cache

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWorkIsDoneOnceUnlessItsInputOrItsEntryChanges(t *testing.T) {
	c, done := Cache{Dir: t.TempDir()}, 0
	ask := func(wantDone int, inputs ...string) {
		t.Helper()
		got, err := Memo(c, c.Key("test").Add(inputs...), func() (string, error) { done++; return inputs[0], nil })
		if got != inputs[0] || err != nil || done != wantDone {
			t.Errorf("got %q, %v after %d pieces of work; want %q after %d", got, err, done, inputs[0], wantDone)
		}
	}
	ask(1, "ab", "c")
	ask(1, "ab", "c")
	ask(2, "a", "bc")
	entries, _ := filepath.Glob(filepath.Join(c.Dir, "*"))
	for _, path := range entries {
		data, _ := os.ReadFile(path)
		data[len(data)-5]++
		if os.WriteFile(path, data, 0o600) != nil {
			t.Fatal("cannot damage ", path)
		}
	}
	ask(3, "ab", "c")
}
