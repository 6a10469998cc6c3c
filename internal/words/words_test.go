package words_test

import (
	"os/exec"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/words"
)

func TestWording(t *testing.T) {
	now := time.Date(2027, 3, 9, 2, 40, 0, 0, time.UTC)
	for _, c := range []struct{ got, want string }{
		{words.Count(1, "try"), "1 try"},
		{words.Count(1200, "try"), "1,200 tries"},
		{words.Number(-123456), "-123,456"},
		{words.List([]string{"a", "b", "c"}, 3), "a, b and c"},
		{words.List([]string{"a", "b", "c"}, 1), "a and 2 more"},
		{words.When(now.Add(-47*time.Hour), now), "Sun 7 Mar 03:40 UTC (47 h ago)"},
		{words.Cut("größer", 4), "grö…"},
		{words.Plain("a\nb\x1b[2J\u202e"), "a b [2J "},
		{words.Underscored(" Home  city "), "Home_city"},
		{words.Sentence("écrivez"), "Écrivez."},
	} {
		testbed.Want(t, c.got, c.want)
	}
}

func TestAShellTakesQuotedTextAsOneWord(t *testing.T) {
	for _, text := range []string{"", "plain.name", "it's", "$HOME `id` *", "a\nb"} {
		out, err := exec.Command("sh", "-c", "printf '[%s]' "+words.Shell(text)).Output()
		testbed.Check(t, err)
		testbed.Want(t, string(out), "["+text+"]")
	}
}
