package glob_test

import (
	"testing"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestFind(t *testing.T) {
	testbed.InFolder(t, "-- sql/V10.sql --\n-- sql/V2.SQL --\n-- sql/deep/a.sql --\n"+
		"-- sql/.git/b.sql --\n-- sql/notes.txt --\n-- odd[1].txt --")
	for pattern, want := range map[string]string{
		"sql":        "[sql/V2.SQL sql/V10.sql sql/deep/a.sql]",
		"sql/*.txt":  "[sql/notes.txt]",
		"odd[1].txt": "[odd[1].txt]",
	} {
		files, err := glob.Find(".", pattern, ".sql")
		testbed.Check(t, err)
		var names []string
		for _, f := range files {
			names = append(names, f.Name)
		}
		testbed.Want(t, names, want)
	}
}

func TestToMatchNothingIsAnError(t *testing.T) {
	testbed.InFolder(t, "-- sql/notes.txt --")
	for pattern, want := range map[string]string{"sql": "matches no .sql file", "sql/*.csv": "matches no file", "gone": "no such file"} {
		_, err := glob.Find(".", pattern, ".sql")
		testbed.WantIn(t, err, pattern, want)
	}
}
