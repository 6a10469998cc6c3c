// Package scratch gives temporary files that nothing can leave behind, not even a run that is killed.
package scratch

import (
	"os"

	"github.com/feedgate/feedgate/internal/problem"
)

// File returns an open file that has no name.
func File() (*os.File, error) {
	f, err := os.CreateTemp("", "feedgate-*")
	if err != nil {
		return nil, Explain(err)
	}
	return f, os.Remove(f.Name())
}

// Explain gives the next step for an error from such a file.
func Explain(err error) error {
	return problem.New("a temporary file cannot be used: %w", err).Try("check that $TMPDIR is there, and has room")
}
