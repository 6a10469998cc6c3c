package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) status() *cli.Command {
	return &cli.Command{
		Name: "status", Usage: "show what is held, flagged or undelivered", ArgsUsage: "[FEED…]",
		Description: "feedgate status 'sf_*'",
		Flags:       withCommon(),
		Action:      fromLedger(a, oncall.Service.Status, render.Status),
	}
}

// fromLedger makes a command that reads something about the selected feeds, and shows it.
func fromLedger[T any](a *app, read func(oncall.Service, context.Context, []string) (T, error), text func(render.Page, T)) cli.ActionFunc {
	return func(c *cli.Context) error {
		g, err := a.gate(c)
		if err != nil {
			return err
		}
		return g.OnCall(c.Context, true, func(s oncall.Service) error {
			feeds, err := s.Select(c.Context, c.Args().Slice())
			if err != nil {
				return err
			}
			result, err := read(s, c.Context, feeds)
			if err != nil {
				return err
			}
			return show(a, c, result, text)
		})
	}
}
