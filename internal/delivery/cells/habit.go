package cells

import "bytes"

// Habits are ways of writing cells that the gate sees through, and a loader may not. Ledgers store them.
type Habits uint8

const (
	nullWord Habits = 1 << iota
	spacedDate
	unpaddedDate
)

// Each describes them, as things that a column has.
func (h Habits) Each() (descriptions []string) {
	for i, description := range [...]string{`NULL or \N written out`, "spaces around dates", "dates without leading zeros"} {
		if h&(1<<i) != 0 {
			descriptions = append(descriptions, description)
		}
	}
	return descriptions
}

// isNullWord reports whether a null cell is spelled out, in a way that the policy does not name.
func (c *Counter) isNullWord(cell []byte, kind Kind) bool {
	return len(cell) > 0 && kind == Untyped && c.options.Nulls == nil && len(bytes.TrimSpace(cell)) > 0
}
