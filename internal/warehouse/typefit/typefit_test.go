package typefit_test

import (
	"testing"

	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

func TestFitsAndChangesMeaning(t *testing.T) {
	for _, c := range []struct {
		from, to             string
		fits, changesMeaning bool
	}{
		{"int", "bigint", true, false},
		{"bigint", "int", false, false},
		{"int", "numeric", true, false},
		{"numeric(5,0)", "bigint", false, false}, // it may be NaN
		{`text COLLATE "C"`, "text", true, false},
		{"timestamp", "timestamptz", false, true},
		{"bytea", "text", false, true},
	} {
		from, to := manifests.ParseType(c.from, manifests.Postgres), manifests.ParseType(c.to, manifests.Postgres)
		if typefit.Fits(from, to) != c.fits || typefit.ChangesMeaning(from, to) != c.changesMeaning {
			t.Errorf("%s into %s: want fits %t, and changes meaning %t", c.from, c.to, c.fits, c.changesMeaning)
		}
	}
}
