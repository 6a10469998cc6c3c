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
		Name:        "notify",
		Usage:       "send what is due: retries, reminders, escalations and the digest",
		Description: "* * * * * feedgate notify --policy /etc/feedgate/policy.toml >/dev/null",
		Flags:       withCommon(&cli.BoolFlag{Name: "test", Usage: "send a marked sample to every destination instead"}),
		Action:      a.runNotify,
	}
}

func (a *app) runNotify(c *cli.Context) error {
	w, err := a.workspace(c)
	if err != nil {
		return err
	}
	send := w.Notify
	if c.Bool("test") {
		send = w.SendSamples
	}
	n, err := send(c.Context)
	anyFailed := slices.ContainsFunc(n.Attempts, func(each oncall.Attempt) bool { return each.Error != "" })
	if anyFailed && c.Bool("test") {
		a.exitCode = gate.ExitCannotCheck
	}
	if wantsJSON(c) {
		n.Version = 1
		n.Attempts = append([]oncall.Attempt{}, n.Attempts...)
		return errors.Join(err, unwritten(render.JSON(a.stdout, n)))
	}
	if err != nil && n.Attempts == nil {
		return err
	}
	return errors.Join(err, unwritten(render.Text(a.stdout, n, render.Notified)))
}
