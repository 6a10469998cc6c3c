package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/watch"
)

func (a *app) approve() *cli.Command {
	return &cli.Command{
		Name:        "approve",
		Usage:       "take the tag New off a watched table or column, and lift its mask",
		ArgsUsage:   "TABLE[.COLUMN]…",
		Description: `feedgate approve raw.customer.phone --by "$USER"`,
		Flags:       withCommon(byFlag(), &cli.StringFlag{Name: "reason", Usage: "why it may be seen"}),
		Action:      a.runApprove,
	}
}

func (a *app) runApprove(c *cli.Context) error {
	w, by, err := a.signed(c)
	if err != nil {
		return err
	}
	result, err := watch.Approve(c.Context, w, c.Args().Slice(), by)
	if err != nil {
		return err
	}
	notLifted := func(m watch.Masking) bool { return m.Problem != "" && len(m.Columns) == 0 }
	if slices.ContainsFunc(result.Masks, notLifted) {
		a.exitCode = gate.ExitCannotCheck
	}
	return show(a, c, result, render.Approval)
}
