package warehouse

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

// A sorting says, in SQL, what becomes of each arriving row: it loads, it is rejected, or a newer one supersedes it.
type sorting struct {
	stage  Stage
	faults []fault // that a row's own values show

	// sorted is the stage's relation with feedgate_fault, and if ranked feedgate_place too. It is empty if every row loads.
	sorted string
	ranked bool
}

// A fault is a reason to reject the rows that meet a condition.
type fault struct{ where, reason string }

// all is every row, to follow FROM.
func (s sorting) all() string { return s.stage.relation() + " s" }

// loading is the rows that load, to follow FROM.
func (s sorting) loading() string {
	if s.sorted == "" {
		return s.all()
	}
	condition := "feedgate_fault IS NULL"
	if s.ranked {
		condition += " AND feedgate_place = 1"
	}
	return fmt.Sprintf("(SELECT %s FROM %s s WHERE %s) s", s.columns(), s.sorted, condition)
}

func (s sorting) rejected() string { return s.sorted + " s WHERE feedgate_fault IS NOT NULL" }

func (s sorting) columns() string { return sqltext.List(s.stage.relationColumns()) }

// firstReason is the reason of the first fault that a row has, or NULL.
func (s Session) firstReason(faults []fault) string {
	var cases strings.Builder
	for _, f := range faults {
		fmt.Fprintf(&cases, " WHEN %s THEN %s", f.where, s.Literal(f.reason))
	}
	if faults == nil {
		return s.AsText("NULL")
	}
	return "CASE" + cases.String() + " END"
}
