package main

import (
	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/doctor"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) doctor() *cli.Command {
	return &cli.Command{
		Name:        "doctor",
		Usage:       "try the connections, grants, readers and destinations, and print any GRANT that is missing",
		Description: "feedgate doctor --policy /etc/feedgate/policy.toml",
		Flags:       withCommon(),
		Action:      a.runDoctor,
	}
}

func (a *app) runDoctor(c *cli.Context) error {
	w, err := a.workspace(c)
	if err != nil {
		return err
	}
	result := doctor.Run(c.Context, w)
	a.exitCode = result.ExitCode()
	return show(a, c, result, render.Doctor)
}
