package cells

import (
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/words"
)

// A tally counts cells, and keeps the first few.
type tally struct {
	count   int64
	line    int // of the first
	samples []string
}

func (t *tally) add(cell []byte, line int) {
	t.count++
	if t.count == 1 {
		t.line = line
	}
	if len(t.samples) < rows.MaxSamples && cell != nil {
		t.addSample(words.Cut(string(cell[:min(len(cell), 400)]), 80))
	}
}

func (t *tally) addSample(s string) {
	if len(t.samples) < rows.MaxSamples && !slices.Contains(t.samples, s) {
		t.samples = append(t.samples, s)
	}
}

func (t *tally) merge(other tally) {
	if t.count == 0 || other.count > 0 && other.line < t.line {
		t.line = other.line
	}
	t.count += other.count
	for _, s := range other.samples {
		t.addSample(s)
	}
}
