package main

import (
	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/watch"
)

func (a *app) watch() *cli.Command {
	return &cli.Command{
		Name:        "watch",
		Usage:       "inspect whole schemas: register new tables, grade changes, and mask what is new",
		ArgsUsage:   "[NAME…]",
		Description: "feedgate watch raw --daemon",
		Flags: withCommon(
			&cli.BoolFlag{Name: "daemon", Usage: "keep each watch's schedule, and send what notify would, until stopped"}),
		Action: a.runWatch,
	}
}

func (a *app) runWatch(c *cli.Context) error {
	w, err := a.workspace(c)
	if err != nil {
		return err
	}
	tell := func(r *watch.Result) error {
		for _, each := range r.Watches {
			if each.Err != nil {
				a.warn(each.Err)
			}
		}
		return show(a, c, r, render.Watch)
	}
	if c.Bool("daemon") {
		return watch.Daemon(c.Context, w, c.Args().Slice(), tell)
	}
	result, err := watch.Run(c.Context, w, c.Args().Slice())
	if err != nil {
		return err
	}
	a.exitCode = result.ExitCode()
	return tell(result)
}
