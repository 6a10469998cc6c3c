package observe

import (
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
)

// Seen is what a delivery showed, ready to be graded.
type Seen struct {
	Observations []grader.Observation
	Echoes       []grader.Observation // earlier drops, with their readers of today

	updates []baselineUpdate
}

// A baselineUpdate is a change to the feed's memory, to be made if the load goes on.
type baselineUpdate struct {
	cause *grader.Observation // if set, it is made only if this was reported
	apply func(*ledger.Memory)
}

// always is the cause of an update that waits for no finding.
var always *grader.Observation

// Remember advances a feed's memory: change by change, and only for the findings whose IDs are accepted.
func (r Result) Remember(m *ledger.Memory, accepted []string) {
	for _, update := range r.updates {
		if update.cause == nil || slices.Contains(accepted, update.cause.ID(r.Name)) {
			update.apply(m)
		}
	}
}

// RememberAll advances a feed's memory as if every finding had been accepted.
func (s Seen) RememberAll(m *ledger.Memory) {
	for _, update := range s.updates {
		update.apply(m)
	}
}

func (s *Seen) add(more Seen) {
	s.Observations = append(s.Observations, more.Observations...)
	s.Echoes = append(s.Echoes, more.Echoes...)
	s.updates = append(s.updates, more.updates...)
}

// observe returns the observation, as a cause for updates.
func (s *Seen) observe(o grader.Observation) *grader.Observation {
	s.Observations = append(s.Observations, o)
	return &o
}

func (s *Seen) update(cause *grader.Observation, apply func(*ledger.Memory)) {
	s.updates = append(s.updates, baselineUpdate{cause, apply})
}

func (s *Seen) updateColumn(cause *grader.Observation, column string, apply func(*ledger.ColumnMemory)) {
	s.update(cause, func(m *ledger.Memory) {
		if m.Columns == nil {
			m.Columns = map[string]ledger.ColumnMemory{}
		}
		c := m.Columns[column]
		apply(&c)
		m.Columns[column] = c
	})
}
