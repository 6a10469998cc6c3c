package cells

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

// habitOfNull finds a null that is written out, unless the policy says how they are.
func (c *Counter) habitOfNull(cell []byte, kind Kind) Habits {
	if kind == Untyped && c.options.Nulls == nil && len(trimSpace(cell)) > 0 {
		return nullWord
	}
	return 0
}

func (p *Plan) habitOfValue(cell, trimmed []byte) Habits {
	if p.test == asDate && len(trimmed) < len(cell) {
		return spacedDate
	}
	return 0
}
