package gate

import (
	"slices"
	"time"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/lineage"
)

// An Action is what becomes of a load.
type Action string

// The actions.
const (
	Load Action = "load"
	Flag Action = "flag"
	Hold Action = "hold"
)

// A Verdict is the result of check, append and diff.
type Verdict struct {
	Version  int               `json:"version"`
	Band     grader.Band       `json:"severity"`
	Feeds    []*FeedVerdict    `json:"feeds"`
	DryRun   bool              `json:"dry_run,omitempty"`
	Bypassed *ledger.Signature `json:"bypassed,omitempty"`
	Part     bool              `json:"-"` // it is on one file, and the run may go on to others
}

// A FeedVerdict is one feed's part of a verdict.
type FeedVerdict struct {
	Feed          string           `json:"feed"`
	Table         string           `json:"table"`
	Band          grader.Band      `json:"severity"`
	Action        Action           `json:"action"`
	ComparedWith  locate.Basis     `json:"compared_with,omitempty"`
	LastCleanLoad *time.Time       `json:"last_clean_load"`
	Findings      []grader.Finding `json:"findings"`
	Accepted      []grader.Finding `json:"accepted"`
	Gaps          []lineage.Gap    `json:"gaps"`
	Hold          string           `json:"hold,omitempty"`
	Mend          string           `json:"mend,omitempty"`  // the command that would load it with no harm to its readers
	Files         []string         `json:"files,omitempty"` // those that were checked, where a load finds them
	Rows          *int64           `json:"rows,omitempty"`
	Notes         []string         `json:"notes,omitempty"`
	Error         string           `json:"error,omitempty"`
	Hint          string           `json:"hint,omitempty"`

	Appended *warehouse.Appended `json:"appended,omitempty"`

	Words   alerts.Alert                `json:"-"` // how an alert would put it; empty in a diff
	Cleared map[string]ledger.Signature `json:"-"` // by finding
	Idle    bool                        `json:"-"` // there was nothing to check, and the notes say why
	Err     error                       `json:"-"`
}

// NewVerdict sums up the feeds' verdicts.
func NewVerdict(feeds []*FeedVerdict, t Terms) *Verdict {
	v := &Verdict{Version: 1, Feeds: feeds, DryRun: t.DryRun, Bypassed: t.Bypass}
	for _, f := range feeds {
		v.Band = max(v.Band, f.Band)
	}
	return v
}

func newFeedVerdict(feed, table string) *FeedVerdict {
	return &FeedVerdict{
		Feed:     feed,
		Table:    table,
		Action:   Load,
		Findings: []grader.Finding{},
		Accepted: []grader.Finding{},
		Gaps:     []lineage.Gap{},
	}
}

// Idle is the verdict on a feed that had nothing to check.
func Idle(feed, table string, notes []string) *FeedVerdict {
	v := newFeedVerdict(feed, table)
	v.Idle, v.Notes = true, notes
	return v
}

// CannotCheck is the verdict on a feed that could not be looked at. It is held, unless it is not enforced.
func CannotCheck(feed, table string, cause error, enforced bool) *FeedVerdict {
	v := newFeedVerdict(feed, table)
	v.Err, v.Error, v.Hint = cause, cause.Error(), problem.Hint(cause)
	v.Action = Flag
	if enforced {
		v.Action = Hold
	}
	return v
}

// describe starts a verdict with what it says whatever the ledger holds.
func describe(r observe.Result) *FeedVerdict {
	v := newFeedVerdict(r.Name, r.SQLName.String())
	v.ComparedWith = r.Basis
	v.Notes, v.Files = slices.Clone(r.Delivery.Notes), r.Files.Homes()
	if r.Gaps != nil {
		v.Gaps = r.Gaps
	}
	if r.Delivery.Profile != nil {
		v.Rows = &r.Delivery.Profile.Rows
	}
	if r.Plan != nil {
		v.Notes = append(v.Notes, r.Plan.Notes...)
	}
	if r.Usage.Stale != "" {
		v.Notes = append(v.Notes, "The referenced list may be incomplete: "+r.Usage.Stale+".")
	}
	return v
}

func actionFor(band grader.Band, held bool) Action {
	switch {
	case held:
		return Hold
	case band >= grader.Warning:
		return Flag
	}
	return Load
}

// The exit codes.
const (
	ExitGo          = 0
	ExitHeld        = 1
	ExitCannotCheck = 2
	ExitLoadFailed  = 3
)

// ExitCode says whether the load may go on and, if not, why.
func (v *Verdict) ExitCode() int {
	code := ExitGo
	for _, f := range v.Feeds {
		switch {
		case f.Action != Hold || v.Bypassed != nil:
		case f.Err != nil:
			return ExitCannotCheck
		default:
			code = ExitHeld
		}
	}
	return code
}
