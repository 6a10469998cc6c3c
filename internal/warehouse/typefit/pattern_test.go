package typefit

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/feedgate/feedgate/manifests"
)

func fromText(to string, d manifests.Dialect) *regexp.Regexp {
	return regexp.MustCompile("^(" + Pattern(manifests.ParseType("text", d), manifests.ParseType(to, d)) + ")$")
}

func TestAPatternHasExactlyTheIntegersThatFit(t *testing.T) {
	signed, unsigned := fromText("smallint", manifests.Postgres), fromText("tinyint unsigned", manifests.MySQL)
	for n := -70_000; n < 70_000; n++ {
		if text := fmt.Sprint(n); signed.MatchString(text) != (n == int(int16(n))) || unsigned.MatchString(text) != (n == int(uint8(n))) {
			t.Fatal(n)
		}
	}
}

func TestAPatternHasExactlyTheDaysThatThereAre(t *testing.T) {
	pattern := fromText("date", manifests.Postgres)
	for _, year := range []int{1900, 2000, 2027, 2028, 2100, 2400} {
		for monthAndDay := range 1400 {
			text := fmt.Sprintf("%d-%02d-%02d", year, monthAndDay/100, monthAndDay%100)
			if _, err := time.Parse(time.DateOnly, text); pattern.MatchString(text) != (err == nil) {
				t.Fatal(text)
			}
		}
	}
}
