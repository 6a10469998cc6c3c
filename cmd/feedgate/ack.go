package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
)

func (a *app) ack() *cli.Command {
	return &cli.Command{
		Name: "ack", Usage: "record that someone has looked at a Warning, or pause a hold's reminders", ArgsUsage: "FEED…",
		Description: `feedgate ack registration --by "$USER" --until 09:00`,
		Flags:       withCommon(byFlag(), &cli.StringFlag{Name: "until", Usage: "pause reminders until `WHEN`: 09:00, 6h, or 2027-03-10T09:00"}),
		Action: func(c *cli.Context) error {
			return a.answer(c, "Acknowledged", func(g *gate.Gate, by ledger.Signature) (*gate.Answer, error) {
				var until time.Time
				if c.IsSet("until") {
					var ok bool
					if until, ok = config.ParseUntil(c.String("until"), g.Policy.In(by.At)); !ok {
						return nil, usageError(c, "--until is a time to come, such as 09:00, 6h or 2027-03-10T09:00, not %q", c.String("until"))
					}
				}
				return g.Ack(c.Context, c.Args().Slice(), by, until)
			})
		},
	}
}
