package testbed

import (
	"fmt"
	"strings"
	"testing"
)

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Want compares a value, as fmt prints it, with some text.
func Want[T any](t testing.TB, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("got  %q\nwant %q", text, want)
	}
}

// WantIn looks for pieces of text in a value as fmt prints it, such as an error.
func WantIn[T any](t testing.TB, got T, pieces ...string) {
	t.Helper()
	text := fmt.Sprint(got)
	for _, piece := range pieces {
		if !strings.Contains(text, piece) {
			t.Errorf("%q is not in:\n%s", piece, text)
		}
	}
}
