package grader

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/problem"
)

// A Band is how much a change matters. A greater band is a worse one.
type Band int8

// The bands.
const (
	None          Band = iota // no finding; in a policy, "off"
	Informational             // the load goes on
	Warning                   // the load goes on, flagged
	Stop                      // the load is held
)

var bandNames = []string{"none", "informational", "warning", "stop"}

func (b Band) String() string {
	if b < None || b > Stop {
		return fmt.Sprintf("Band(%d)", b)
	}
	return bandNames[b]
}

// MarshalText writes the band's name.
func (b Band) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads a band's name, or "off" for [None].
func (b *Band) UnmarshalText(text []byte) error {
	i := slices.Index(bandNames, string(text))
	if i < 0 && string(text) != "off" {
		return fmt.Errorf("unknown band %q; %s", text, problem.Suggest(string(text), append([]string{"off"}, bandNames[1:]...)))
	}
	*b = Band(max(i, 0))
	return nil
}
