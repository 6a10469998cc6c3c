package warehouse

import (
	"errors"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/words"
)

// An ErrorKind sorts a driver's errors, as far as the next step differs.
type ErrorKind int

// The kinds of error.
const (
	Unreachable ErrorKind = iota // or whatever else the server did not say itself
	Refused                      // the statement, for none of the reasons below
	BadValue
	Denied
	Locked
	OutOfSpace
)

var nextSteps = [...]string{
	Unreachable: "check that the server is up, the url is right, and the role has the grants in docs/grants.md",
	Refused:     "the server refused a statement; mend what it names, and run again",
	BadValue:    "mend the rows that the server refused, or what refuses them, and run again",
	Denied:      "run feedgate doctor, which prints the grants that the role lacks",
	Locked:      "another session holds a lock; run again when it has finished",
	OutOfSpace:  "give the server more disk space or memory, and run again",
}

// BadURL stands in for a URL parser's own error, which would quote the URL. Form shows how to write one.
func BadURL(form string) error {
	return problem.New("the url cannot be read").Try("write %s, with signs in the password percent-encoded", form)
}

// problem starts an error about this connection.
func (d *DB) problem(format string, args ...any) *problem.Error {
	return problem.At("connection "+d.Name, format, args...)
}

// explain gives a driver's error its place and its next step.
func (d *DB) explain(err error) error {
	_, explained := errors.AsType[*problem.Error](err)
	if err == nil || explained {
		return err
	}
	kind := d.engine.Classify(err)
	return d.problem("%w", serverError{d.scrub(err), kind}).Try("%s", nextSteps[kind])
}

// A serverError stands in for a driver's own, which may hold a secret.
type serverError struct {
	text string
	kind ErrorKind
}

func (e serverError) Error() string { return e.text }

// scrub returns a driver's error on one line, without secrets.
func (d *DB) scrub(err error) string {
	return words.OneLine(secret.Scrub(err, d.secrets()...))
}
