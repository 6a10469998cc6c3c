package main

import (
	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) digest() *cli.Command {
	return &cli.Command{
		Name:        "digest",
		Usage:       "print the weekly digest as it stands",
		ArgsUsage:   "[FEED…]",
		Description: "feedgate digest",
		Flags:       withCommon(),
		Action:      fromLedger(a, oncall.Service.Digest, render.Digest),
	}
}
