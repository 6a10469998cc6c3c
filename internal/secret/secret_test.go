package secret_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestAValueIsNeverPrinted(t *testing.T) {
	holder := struct{ Shown, hidden secret.Value }{secret.New("s3cr3t"), secret.New("s3cr3t")}
	encoded, err := json.Marshal(holder)
	testbed.Check(t, err)
	printed := fmt.Sprintf("%v %+v %#v %s", holder, holder, holder, encoded)
	if strings.Contains(printed, "s3cr3t") {
		t.Error(printed)
	}
}

func TestRevealReadsTheEnvironment(t *testing.T) {
	t.Setenv("SET", "x")
	t.Setenv("EMPTY", "")
	text, err := secret.New("a${SET}$SET").Reveal()
	testbed.Check(t, err)
	testbed.Want(t, text, "ax$SET")
	_, err = secret.New("${EMPTY}").Reveal()
	testbed.Want(t, err, "the environment variable EMPTY is not set")
}

func TestScrubCutsEachPartOfAURL(t *testing.T) {
	err := errors.New("refused /hooks/T0KEN for p@ss and p%40ss")
	got := secret.Scrub(err, "https://example.com/hooks/T0KEN", "postgres://gate:p%40ss@db/raw")
	testbed.Want(t, got, "refused [redacted] for [redacted] and [redacted]")
}
