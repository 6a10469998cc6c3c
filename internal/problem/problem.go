// Package problem is the shape of an error that a user can act on: a place, a cause and a next step.
package problem

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
)

// An Error is a cause with its place and a hint.
type Error struct {
	Place string // such as "policy.toml:14"; may be empty
	Cause error
	Hint  string
}

func (e *Error) Error() string {
	if e.Place == "" {
		return e.Cause.Error()
	}
	return e.Place + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// At returns an error at a place. Follow it with [Error.Try].
func At(place, format string, args ...any) *Error {
	return &Error{Place: place, Cause: fmt.Errorf(format, args...)}
}

// New returns an error whose cause says where it is.
func New(format string, args ...any) *Error { return At("", format, args...) }

// Try sets the next step.
func (e *Error) Try(format string, args ...any) error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Line writes a place. Line 0 means the file as a whole.
func Line(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// File explains why a file could not be opened or read.
func File(path string, err error) error {
	var onPath *fs.PathError
	if errors.As(err, &onPath) {
		err = onPath.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return At(path, "%w", err).Try("check the path; those in a policy are relative to the policy file")
	}
	return At(path, "%w", err).Try("check that it is a file, and that this user may read it")
}

// Hint returns the outermost next step in err, or "".
func Hint(err error) string {
	for {
		var e *Error
		if !errors.As(err, &e) {
			return ""
		}
		if e.Hint != "" {
			return e.Hint
		}
		err = e.Cause
	}
}

// Suggest writes the hint for a word that is not among the valid ones.
func Suggest(word string, valid []string) string {
	best, least := "", max(2, len(word)/3)+1
	for _, v := range valid {
		if d := Distance(strings.ToLower(word), strings.ToLower(v)); d < least {
			best, least = v, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("did you mean %q?", best)
	case len(valid) == 0:
		return "there are none to choose from"
	case len(valid) > 30:
		return "choose from " + strings.Join(valid[:30], ", ") + " and more"
	}
	return "choose from " + strings.Join(valid, ", ")
}

// Distance counts the single-byte edits that turn a into b.
func Distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
