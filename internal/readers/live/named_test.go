package live

import (
	"fmt"
	"testing"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

func TestNamedFollowsViewsThatNothingElseDefines(t *testing.T) {
	known := []lineage.Source{
		{SQL: `SELECT * FROM mart."Open Orders", MART.Staged`},
		{SQL: "SELECT id FROM raw.orders", Builds: manifests.NameOf("db", "mart", "staged")},
	}
	var definitions []manifests.Definition
	for _, view := range [][2]string{{"beneath", "orders"}, {"Open Orders", "beneath"}, {"staged", "orders"}, {"unused", "beneath"}} {
		definitions = append(definitions, manifests.Definition{Name: manifests.NameOf("mart", view[0]), SQL: "SELECT * FROM " + view[1]})
	}
	var got []manifests.Name
	for _, def := range namedBy(known, definitions) {
		got = append(got, def.Name)
	}
	if want := "[mart.Open Orders mart.beneath]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
