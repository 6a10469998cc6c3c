package tomlfile_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/tomlfile"
)

type feed struct {
	Owner string   `toml:"owner"`
	Key   []string `toml:"primary_key"`
}

type policy struct {
	Defaults feed            `toml:"defaults"`
	Feeds    map[string]feed `toml:"feeds"`
}

func TestErrorsHaveTheirLines(t *testing.T) {
	for text, want := range map[string]string{
		"[feeds.f]\nprimary_keys = []": `p.toml:2: [feeds.f] has the unknown key "primary_keys"`,
		"\n\nfeed = 1":                 `p.toml:3: unknown key "feed"`,
		"[feeds.f]\nowner = 7":         "p.toml:2: feeds.f.owner has a value of the wrong kind",
		"[feeds.f]\nowner = unquoted":  "p.toml:2: not valid TOML",
	} {
		f, err := tomlfile.Parse("p.toml", []byte(text))
		if err == nil {
			err = f.DecodeAll(&policy{})
		}
		testbed.WantIn(t, err, want)
		if strings.Contains(fmt.Sprint(err), "unquoted") {
			t.Errorf("a value, which may be a secret, is in %q", err)
		}
	}
}

func TestOverlayStartsEachTableFromTheDefaults(t *testing.T) {
	f, err := tomlfile.Parse("p.toml", []byte("[defaults]\nowner = 'a'\nprimary_key = ['id']\n[feeds.x]\nowner = 'b'\n[feeds.y]"))
	testbed.Check(t, err)
	feeds, err := tomlfile.Overlay[feed](f, "defaults", "feeds")
	testbed.Check(t, err)
	testbed.Want(t, feeds, "map[x:{b [id]} y:{a [id]}]")
	testbed.Want(t, f.Place("feeds", "x", "owner"), "p.toml:5")
}

func TestGoroutinesMayAskForPlacesAtOnce(t *testing.T) {
	var text strings.Builder
	for i := range 500 {
		fmt.Fprintf(&text, "[feeds.f%d]\nowner = 'a'\n", i)
	}
	f, err := tomlfile.Parse("p.toml", []byte(text.String()))
	testbed.Check(t, err)
	var askers sync.WaitGroup
	for range 4 {
		askers.Go(func() {
			for i := range 500 {
				testbed.Want(t, f.Place("feeds", fmt.Sprint("f", i), "owner"), fmt.Sprint("p.toml:", 2*i+2))
			}
		})
	}
	askers.Wait()
}
