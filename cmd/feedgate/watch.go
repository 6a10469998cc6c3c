package main

import (
	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/watch"
)

func (a *app) watch() *cli.Command {
	return &cli.Command{
		Name: "watch", Usage: "inspect whole schemas: register new tables, grade changes, and mask what is new", ArgsUsage: "[NAME…]",
		Description: "feedgate watch raw --daemon",
		Flags:       withCommon(&cli.BoolFlag{Name: "daemon", Usage: "keep each watch's schedule, and send what notify would, until stopped"}),
		Action: func(c *cli.Context) error {
			g, err := a.gate(c)
			if err != nil {
				return err
			}
			tell := func(r *watch.Result) error {
				for _, w := range r.Watches {
					if w.Err != nil {
						g.Warn(w.Err)
					}
				}
				return show(a, c, r, render.Watch)
			}
			if c.Bool("daemon") {
				return watch.Daemon(c.Context, g, c.Args().Slice(), tell)
			}
			result, err := watch.Run(c.Context, g, c.Args().Slice())
			if err != nil {
				return err
			}
			a.exitCode = result.ExitCode()
			return tell(result)
		},
	}
}
