package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/words"
)

// Command writes a command for a person to run, on the same policy.
func (p *Policy) Command(args ...string) string {
	line := slices.Concat([]string{"feedgate"}, args)
	if p.File != "" && filepath.Clean(p.File) != DefaultFile {
		line = append(line, "--policy", p.File)
	}
	for i, word := range line {
		line[i] = words.Shell(word)
	}
	return strings.Join(line, " ")
}

// ClearCommand writes a clear, with places for the person's name and reason.
func (p *Policy) ClearCommand(feed string, flags ...string) string {
	return p.Command(slices.Concat([]string{"clear", feed}, flags, []string{"--by", "NAME", "--reason", "TEXT"})...)
}
