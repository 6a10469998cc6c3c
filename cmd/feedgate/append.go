package main

import (
	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/gate"
)

func (a *app) append() *cli.Command {
	return &cli.Command{
		Name: "append", Usage: "check a stage, then move its rows into the target", ArgsUsage: "FEED",
		Description: "feedgate append registration --load-id 2027-03-09",
		Flags:       withCommon(append(gateFlags(), &cli.BoolFlag{Name: "again", Usage: "load the rows even if they, or the id, have been loaded before"})...),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return usageError(c, "append takes one feed")
			}
			return a.runGate(c, gate.Options{Append: true, Again: c.Bool("again")})
		},
	}
}
