package ledger

import (
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// evidence is the observation behind a finding, as it was first seen, so that it can be graded again.
// It is a type of its own because it is a stored format, and the observation's fields may be renamed.
type evidence struct {
	Kind        manifests.Kind   `json:"change"`
	Column      string           `json:"column,omitempty"`
	From        manifests.Type   `json:"from,omitzero"`
	To          manifests.Type   `json:"to,omitzero"`
	RenamedTo   string           `json:"renamed_to,omitempty"`
	Moved       []string         `json:"moved,omitempty"`
	Readers     []evidenceReader `json:"readers,omitempty"`
	AssumedRead bool             `json:"assumed_read,omitempty"`
	Doubt       string           `json:"doubt,omitempty"`
	Unsafe      string           `json:"unsafe,omitempty"`
	Delivery    string           `json:"delivery,omitempty"`
	Detail      string           `json:"detail,omitempty"`
	Rows        int64            `json:"rows,omitempty"`

	FitsTarget     bool `json:"fits_target,omitempty"`
	WithinLimit    bool `json:"within_limit,omitempty"`
	Converted      bool `json:"converted,omitempty"`
	AskedToConvert bool `json:"asked_to_convert,omitempty"`
}

type evidenceReader struct {
	Name    string        `json:"name"`
	Kind    lineage.Kind  `json:"kind"`
	Roles   lineage.Roles `json:"roles"`
	How     lineage.How   `json:"how,omitempty"`
	Certain bool          `json:"certain"`
	Via     []string      `json:"via,omitempty"`
	At      string        `json:"at"`
	Owner   string        `json:"owner,omitempty"`
}

func evidenceOf(o grader.Observation) *evidence {
	e := &evidence{
		Kind: o.Kind, Column: o.Column, From: o.From, To: o.To, RenamedTo: o.RenamedTo, Moved: o.Moved,
		AssumedRead: o.AssumedRead, Doubt: o.Doubt, Unsafe: o.Unsafe, Delivery: o.Delivery, Detail: o.Detail, Rows: o.Rows,
		FitsTarget: o.FitsTarget, WithinLimit: o.WithinLimit, Converted: o.Converted, AskedToConvert: o.AskedToConvert,
	}
	for _, r := range o.Readers {
		c := r.Consumer
		e.Readers = append(e.Readers, evidenceReader{c.Name, c.Kind, r.Roles, r.How, r.Certain, r.Via, r.At(), c.Owner})
	}
	return e
}

// Observation returns what a finding was first graded from. There is none for a feed's silence.
func (t *Tx) Observation(f *Finding) (o grader.Observation, found bool, err error) {
	e, found, err := record[evidence](t, `SELECT body FROM feedgate_evidence WHERE seq = $1`, f.Seq)
	o = grader.Observation{
		Change:      manifests.Change{Kind: e.Kind, Column: e.Column, From: e.From, To: e.To, RenamedTo: e.RenamedTo, Moved: e.Moved},
		AssumedRead: e.AssumedRead, Doubt: e.Doubt, Unsafe: e.Unsafe, Delivery: e.Delivery, Detail: e.Detail, Rows: e.Rows,
		FitsTarget: e.FitsTarget, WithinLimit: e.WithinLimit, Converted: e.Converted, AskedToConvert: e.AskedToConvert,
	}
	for _, r := range e.Readers {
		consumer := &lineage.Consumer{Name: r.Name, Kind: r.Kind, Owner: r.Owner}
		reader := lineage.Reference{Consumer: consumer, Roles: r.Roles, How: r.How, Certain: r.Certain, Via: r.Via, File: r.At}
		o.Readers = append(o.Readers, reader)
	}
	return o, found, err
}

// An Aftermath is what a person says that a change did.
type Aftermath struct {
	Outcome grader.Outcome `json:"outcome"`
	By      string         `json:"by"`
	Note    string         `json:"note,omitempty"`
	At      time.Time      `json:"at"`
}

// MarkAftermath records it on a finding, in place of any earlier one, and returns the finding.
func (t *Tx) MarkAftermath(seq int64, a Aftermath) (*Finding, error) {
	f, found, err := record[*Finding](t, `SELECT body FROM feedgate_findings WHERE seq = $1`, seq)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, problem.New("there is no change number %d", seq).Try("feedgate history has the numbers")
	}
	f.Aftermath = &a
	return f, write(t, `UPDATE feedgate_findings SET body = $1 WHERE seq = $2`, f, seq)
}
