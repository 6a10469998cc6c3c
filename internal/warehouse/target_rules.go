package warehouse

import "github.com/feedgate/feedgate/manifests"

// TargetRules are what a target asks of the rows that go into it.
type TargetRules struct {
	Kind            string     // what ALTER calls it, if not TABLE
	Obstacles       []Obstacle // why it takes no rows at all
	WhyColumnsFixed string     // why the gate cannot change its columns, if it cannot

	Constraints           []Constraint
	WhyConstraintsUnknown string    // why they cannot be known, if they cannot
	Defaults              []Default // those that can be known beforehand
	AutoNumbered          []string  // the columns that take the next number in place of a NULL

	TriggerText string // of the triggers that see a row before the constraints do
	DivertsRows bool   // it may drop rows, or put them elsewhere
	HidesRows   bool   // so it may look empty when it is not

	NewColumnType func(manifests.Type) manifests.Type // if set, what a new column must be declared as
}

// A Default is what a column takes when it is given nothing.
type Default struct {
	Column string
	Value  string // in SQL
}

// A ConstraintKind says which of a [Constraint]'s fields count, and how.
type ConstraintKind int

// The kinds of constraint.
const (
	Check     ConstraintKind = iota // its condition may not be false
	Partition                       // its condition must be true
	Unique
	Exclusion
	ForeignKey
)

// A Constraint is one of the target's, in SQL over the target's columns.
type Constraint struct {
	Kind      ConstraintKind
	Name      string
	Condition string
	Keys      []string
	Scope     string // the rows that it is for, if not all

	Table      string   // where the other keys are, if not in the target: a parent, or a partition
	ParentKeys []string // of a foreign key
	Operators  []string // of an exclusion, one for each key
}

// TableObstacle is an obstacle that concerns the whole target, and no column or row.
func TableObstacle(cause, fix string) Obstacle {
	return Obstacle{Subject: cause, Cause: cause, Fix: fix}
}
