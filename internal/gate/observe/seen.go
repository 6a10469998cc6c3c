package observe

import (
	"cmp"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/manifests"
)

// Seen is what a delivery showed, ready to be graded.
type Seen struct {
	Observations []grader.Observation
	Echoes       []grader.Observation // earlier drops, with their readers of today
	Worsened     []grader.Observation // changes of the schema, with values that no earlier clearance covers

	details []grader.Observation // see [Seen.addDetails]
	updates []baselineUpdate
}

// A baselineUpdate is a change to the feed's memory, to be made if the load goes on.
type baselineUpdate struct {
	cause *grader.Observation // if set, it is made only if this was reported
	apply func(*ledger.Memory)

	changes []manifests.Change // to the baseline, which are made together
}

// always is the cause of an update that waits for no finding.
var always *grader.Observation

// Remember advances a feed's memory: change by change, and only for the findings whose IDs are accepted.
func (r Result) Remember(m *ledger.Memory, accepted []string) {
	isAccepted := map[string]bool{}
	for _, id := range accepted {
		isAccepted[id] = true
	}
	r.remember(m, func(cause *grader.Observation) bool { return isAccepted[cause.ID(r.Name)] })
}

// RememberAll advances a feed's memory as if every finding had been accepted.
func (r Result) RememberAll(m *ledger.Memory) {
	r.remember(m, func(*grader.Observation) bool { return true })
}

func (r Result) remember(m *ledger.Memory, isAccepted func(*grader.Observation) bool) {
	var changes []manifests.Change
	for _, update := range r.updates {
		switch {
		case update.cause != nil && !isAccepted(update.cause):
		case update.apply != nil:
			update.apply(m)
		default:
			changes = append(changes, update.changes...)
		}
	}
	if changes != nil {
		acceptChanges(m, changes, r.Delivery.Table)
	}
}

func (s *Seen) add(more Seen) {
	s.Observations = append(s.Observations, more.Observations...)
	s.Echoes = append(s.Echoes, more.Echoes...)
	s.Worsened = append(s.Worsened, more.Worsened...)
	s.details = append(s.details, more.details...)
	s.updates = append(s.updates, more.updates...)
}

// observe returns the observation, as a cause for updates.
func (s *Seen) observe(o grader.Observation) *grader.Observation {
	s.Observations = append(s.Observations, o)
	return &o
}

// addDetails gives the changes of the schema the values that the rows showed of them, and the advice that goes with those.
func (s *Seen) addDetails() {
	for _, detail := range s.details {
		for i, o := range s.Observations {
			if o.Delivery == "" && o.Identity() == detail.Identity() {
				o.Rows, o.Samples = detail.Rows, detail.Samples
				o.Fix, o.Unsafe = cmp.Or(o.Fix, detail.Fix), cmp.Or(o.Unsafe, detail.Unsafe)
				s.Observations[i] = o
			}
		}
	}
}

func (s *Seen) update(cause *grader.Observation, apply func(*ledger.Memory)) {
	s.updates = append(s.updates, baselineUpdate{cause: cause, apply: apply})
}

func (s *Seen) change(cause *grader.Observation, changes ...manifests.Change) {
	s.updates = append(s.updates, baselineUpdate{cause: cause, changes: changes})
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
