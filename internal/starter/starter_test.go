package starter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/starter"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/textfile"
)

func TestASecondRunOnlyAdds(t *testing.T) {
	testbed.InFolder(t, "-- a.csv --\nid,Home city\n1,Leeds\n-- b.csv --\nid\n1")
	run := func(files ...string) (*starter.Result, string) {
		result, err := starter.Run(t.Context(), starter.Options{Policy: "policy.toml", Files: files})
		testbed.Check(t, err)
		text, err := textfile.Read("policy.toml")
		testbed.Check(t, err)
		return result, text
	}
	_, first := run("a.csv")
	result, second := run("a.csv", "b.csv")
	testbed.Want(t, fmt.Sprint(result.Kept, result.Added), "[a] [b]")
	testbed.Want(t, strings.HasPrefix(second, first), "true")

	policy, err := config.Load("policy.toml")
	testbed.Check(t, err)
	manifest, err := textfile.Read(policy.Feeds["a"].Manifest)
	testbed.Check(t, err)
	testbed.WantIn(t, manifest, "Home_city")
}
