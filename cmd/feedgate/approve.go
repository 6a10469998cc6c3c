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
		Name: "approve", Usage: "take the tag New off a watched table or column, and lift its mask", ArgsUsage: "TABLE[.COLUMN]…",
		Description: `feedgate approve raw.customer.phone --by "$USER"`,
		Flags:       withCommon(byFlag(), &cli.StringFlag{Name: "reason", Usage: "why it may be seen"}),
		Action: func(c *cli.Context) error {
			g, by, err := a.signed(c)
			if err != nil {
				return err
			}
			result, err := watch.Approve(c.Context, g, c.Args().Slice(), by)
			if err != nil {
				return err
			}
			if slices.ContainsFunc(result.Masks, func(m watch.Masking) bool { return m.Problem != "" && len(m.Columns) == 0 }) {
				a.exitCode = gate.ExitCannotCheck
			}
			return show(a, c, result, render.Approval)
		},
	}
}
