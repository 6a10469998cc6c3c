package main

import (
	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) history() *cli.Command {
	return &cli.Command{
		Name:        "history",
		Usage:       "show what changed when, and who answered",
		ArgsUsage:   "[FEED…]",
		Description: "feedgate history registration",
		Flags:       withCommon(),
		Action:      fromLedger(a, oncall.Service.History, render.History),
	}
}
