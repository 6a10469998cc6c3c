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
			attempts, err := g.Notify(c.Context, c.Bool("test"))
			if slices.ContainsFunc(attempts, func(each oncall.Attempt) bool { return each.Error != "" }) && c.Bool("test") {
				a.exitCode = gate.ExitCannotCheck
			}
			if wantsJSON(c) {
				return errors.Join(err, render.JSON(a.stdout, struct {
					Version  int              `json:"version"`
					Attempts []oncall.Attempt `json:"attempts"`
				}{1, append([]oncall.Attempt{}, attempts...)}))
			}
			if err != nil && attempts == nil {
				return err
			}
			return errors.Join(err, render.Text(a.stdout, attempts, render.Attempts))
		},
	}
}
