package main

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/workspace"
)

func (a *app) status() *cli.Command {
	return &cli.Command{
		Name:        "status",
		Usage:       "show what is held, flagged or undelivered",
		ArgsUsage:   "[FEED…]",
		Description: "feedgate status 'sf_*'",
		Flags:       withCommon(),
		Action:      fromLedger(a, oncall.Service.Status, render.Status),
	}
}

// A ledgerReading finds out something about the selected feeds.
type ledgerReading[T any] func(s oncall.Service, ctx context.Context, feeds []string) (T, error)

// fromLedger makes a command of a reading, and shows its result.
func fromLedger[T any](a *app, read ledgerReading[T], text func(render.Page, T)) cli.ActionFunc {
	return func(c *cli.Context) error {
		w, err := a.workspace(c)
		if err != nil {
			return err
		}
		return w.WithLedger(c.Context, workspace.ReadOnly, func(s oncall.Service) error {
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
