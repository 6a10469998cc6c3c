package main

import (
	"context"
	"io"
	"os/exec"
	"syscall"

	"github.com/feedgate/feedgate/internal/problem"
)

// runCommand runs a user's command itself, with no shell. A signal to the gate is passed on, and its own exit awaited.
func (a *app) runCommand(ctx context.Context, dir string, command []string, stdout io.Writer) error {
	c := exec.CommandContext(ctx, command[0], command[1:]...)
	c.Dir, c.Stdin, c.Stdout, c.Stderr = dir, a.stdin, stdout, a.stderr
	c.Cancel = func() error { return c.Process.Signal(syscall.SIGTERM) }
	if err := c.Run(); err != nil { // its arguments may hold secrets, so only its name is given
		return problem.New("%s: %w", command[0], err).Try("nothing was recorded; mend the cause and run again")
	}
	return nil
}

// runAside keeps a command's output off standard output, which is for the result.
func (a *app) runAside(ctx context.Context, dir string, command []string) error {
	return a.runCommand(ctx, dir, command, a.stderr)
}
