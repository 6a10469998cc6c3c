package warehouse

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/internal/words"
)

// A probeResult is what a query for the arriving rows that would fail came back with.
type probeResult struct {
	rows         int64
	samples      []string
	failure      string // what the server said, if it refused a value or the query
	queryRefused bool   // it was the query, so nothing is known of the rows
}

func (r probeResult) found() bool { return r.rows > 0 || r.failure != "" }

// probe counts the rows that a FROM clause yields, and takes a sample of the texts if the feed allows.
// It must not be called within a transaction, which a failure would end.
func (s Session) probe(job Append, shown []string, from string) (probeResult, error) {
	count, err := s.One("SELECT count(*) FROM " + from)
	if err != nil {
		return s.failedProbe(job, err)
	}
	result := probeResult{rows: number(count[0])}
	if result.rows == 0 || len(shown) == 0 || !job.Checked.Samples {
		return result, nil
	}
	sample, err := s.One("SELECT " + sqltext.List(shown) + " FROM " + from + " LIMIT 1")
	if err == nil && sample != nil {
		result.samples = []string{strings.ToValidUTF8(sqltext.List(sample), "?")}
	}
	return result, nil // the count stands without its sample
}

// failedProbe makes a result of what the server refused. Any other error stays one.
func (s Session) failedProbe(job Append, err error) (probeResult, error) {
	switch s.classify(err) {
	case BadValue:
		return probeResult{failure: s.showableError(job, err)}, nil
	case Refused, Denied:
		return probeResult{failure: s.db.scrub(err), queryRefused: true}, nil
	}
	return probeResult{}, err
}

// showableError keeps the server's words back where they may quote a value that the feed does not want shown.
func (s Session) showableError(job Append, err error) string {
	if s.classify(err) == BadValue && !job.Checked.Samples {
		return "the server refused a value, which is not shown as samples are off"
	}
	return words.Cut(strings.TrimPrefix(s.db.scrub(err), "ERROR: "), 300)
}

func (r probeResult) obstacle(column, subject, cause, fix string) Obstacle {
	if r.failure != "" {
		cause = fmt.Sprintf("%s (%s)", cause, r.failure)
	} else {
		cause += " in " + words.Count(r.rows, "row")
	}
	return Obstacle{Column: column, Subject: subject, Cause: cause, Fix: fix, Rows: r.rows, Samples: r.samples}
}
