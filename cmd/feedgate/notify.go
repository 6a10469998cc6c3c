package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) notify() *cli.Command {
	return &cli.Command{
		Name: "notify", Usage: "send what is due: retries, reminders, escalations and the digest",
		Description: "* * * * * feedgate notify --policy /etc/feedgate/policy.toml >/dev/null",
		Flags:       withCommon(&cli.BoolFlag{Name: "test", Usage: "send a marked sample to every destination instead"}),
		Action: func(c *cli.Context) error {
			g, err := a.gate(c)
			if err != nil {
				return err
			}
			n, err := g.Notify(c.Context, c.Bool("test"))
			if slices.ContainsFunc(n.Attempts, func(each oncall.Attempt) bool { return each.Error != "" }) && c.Bool("test") {
				a.exitCode = gate.ExitCannotCheck
			}
			if wantsJSON(c) {
				n.Version, n.Attempts = 1, append([]oncall.Attempt{}, n.Attempts...)
				return errors.Join(err, unwritten(render.JSON(a.stdout, n)))
			}
			if err != nil && n.Attempts == nil {
				return err
			}
			return errors.Join(err, unwritten(render.Text(a.stdout, n, render.Notified)))
		},
	}
}
