package main

import (
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/replay"
)

func (a *app) mark() *cli.Command {
	return &cli.Command{
		Name:        "mark",
		Usage:       "record what a past change did, for replay; history has the numbers",
		ArgsUsage:   "NUMBER incident|harmless|unknown",
		Description: `feedgate mark 17 incident --by "$USER" --reason "the visa letters went out blank"`,
		Flags:       withCommon(byFlag(), &cli.StringFlag{Name: "reason", Usage: "what happened"}),
		Action:      a.runMark,
	}
}

func (a *app) runMark(c *cli.Context) error {
	w, by, err := a.signed(c)
	if err != nil {
		return err
	}
	number, err := strconv.ParseInt(c.Args().First(), 10, 64)
	said := ledger.Aftermath{Outcome: grader.Outcome(c.Args().Get(1)), By: by.By, Note: by.Reason, At: by.At}
	isOutcome := slices.Contains([]grader.Outcome{grader.Incident, grader.Harmless, grader.Unknown}, said.Outcome)
	if err != nil || c.NArg() != 2 || !isOutcome {
		return usageError(c, "mark needs a change's number, then incident, harmless or unknown")
	}
	marked, err := replay.Mark(c.Context, w, number, said)
	if err != nil {
		return err
	}
	return show(a, c, marked, render.Marked)
}
