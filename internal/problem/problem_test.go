package problem_test

import (
	"errors"
	"io"
	"testing"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestTheOutermostHintWins(t *testing.T) {
	inner := problem.At(problem.Line("a.toml", 3), "%w", io.EOF).Try("inner")
	placed := problem.At("feed f", "%w", inner)
	testbed.Want(t, placed, "feed f: a.toml:3: EOF")
	testbed.Want(t, problem.Hint(placed), "inner")
	testbed.Want(t, problem.Hint(placed.Try("outer")), "outer")
	testbed.Want(t, errors.Is(placed, io.EOF), "true")
	testbed.Want(t, problem.Hint(io.EOF), "")
}

func TestSuggest(t *testing.T) {
	valid := []string{"primary_key", "owner"}
	testbed.Want(t, problem.Suggest("Primary_Keys", valid), `did you mean "primary_key"?`)
	testbed.Want(t, problem.Suggest("colour", valid), "choose from primary_key, owner")
	testbed.Want(t, problem.Suggest("colour", nil), "there are none to choose from")
}
