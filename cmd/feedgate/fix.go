package main

import (
	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/advice"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) fix() *cli.Command {
	return &cli.Command{
		Name:        "fix",
		Usage:       "print every way forward from a hold, and change nothing",
		ArgsUsage:   "FEED…",
		Description: "feedgate fix registration",
		Flags:       withCommon(),
		Action:      a.runFix,
	}
}

func (a *app) runFix(c *cli.Context) error {
	if c.NArg() == 0 {
		return usageError(c, "fix needs a feed")
	}
	w, err := a.workspace(c)
	if err != nil {
		return err
	}
	found, err := advice.For(c.Context, w, c.Args().Slice())
	if err != nil {
		return err
	}
	return show(a, c, found, render.Advice)
}
