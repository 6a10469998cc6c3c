package warehouse

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/words"
)

// evidence is the answer to a question about the rows that would arrive.
type evidence struct {
	rows    int64
	samples []string
	failure string // what the server said, if it stumbled on a value or on the question
	unasked bool   // it was the question
}

func (e evidence) found() bool { return e.rows > 0 || e.failure != "" }

// ask counts the rows that a FROM clause yields, and takes a sample of the expressions if the feed allows.
// It must not be called within a transaction, which a failure would end.
func (s session) ask(job Append, shown []string, from string) (e evidence, err error) {
	r, err := s.one("SELECT count(*) FROM " + from)
	if err != nil {
		return s.stumbled(job, err)
	}
	if e.rows = number(r[0]); e.rows == 0 || len(shown) == 0 || !job.Checked.Samples {
		return e, nil
	}
	if r, err = s.one("SELECT " + list(mapped(shown, s.asText)) + " FROM " + from + " LIMIT 1"); err == nil && r != nil {
		e.samples = []string{strings.ToValidUTF8(list(r), "?")}
	}
	return e, nil // the count stands without its sample
}

func (s session) stumbled(job Append, err error) (evidence, error) {
	switch s.engine.fault(err) {
	case badValue:
		return evidence{failure: s.discreetly(job, err)}, nil
	case refused, denied:
		return evidence{failure: s.said(err), unasked: true}, nil
	}
	return evidence{}, err
}

// discreetly keeps the server's words back where they may quote a value that the feed does not want shown.
func (d *DB) discreetly(job Append, err error) string {
	if d.engine.fault(err) == badValue && !job.Checked.Samples {
		return "the server refused a value, which is not shown as samples are off"
	}
	return words.Cut(strings.TrimPrefix(d.said(err), "ERROR: "), 300)
}

func (e evidence) obstacle(column, subject, cause string) Obstacle {
	if e.failure != "" {
		cause = fmt.Sprintf("%s (%s)", cause, e.failure)
	} else {
		cause += " in " + words.Count(e.rows, "row")
	}
	return Obstacle{Column: column, Subject: subject, Cause: cause, Rows: e.rows, Samples: e.samples}
}
