package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/answer"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/workspace"
)

func (a *app) ack() *cli.Command {
	return &cli.Command{
		Name:        "ack",
		Usage:       "record that someone has looked at a Warning, or pause a hold's reminders",
		ArgsUsage:   "FEED…",
		Description: `feedgate ack registration --by "$USER" --until 09:00`,
		Flags: withCommon(byFlag(),
			&cli.StringFlag{Name: "until", Usage: "pause reminders until `WHEN`: 09:00, 6h, or 2027-03-10T09:00"}),
		Action: a.runAck,
	}
}

func (a *app) runAck(c *cli.Context) error {
	return a.answer(c, "Acknowledged", func(w workspace.Workspace, by ledger.Signature) (*answer.Result, error) {
		if !c.IsSet("until") {
			return answer.Ack(c.Context, w, c.Args().Slice(), by, time.Time{})
		}
		until, ok := config.ParseUntil(c.String("until"), w.Policy.In(by.At))
		if !ok {
			return nil, usageError(c, "--until is a time to come, such as 09:00, 6h or 2027-03-10T09:00, not %q", c.String("until"))
		}
		return answer.Ack(c.Context, w, c.Args().Slice(), by, until)
	})
}
