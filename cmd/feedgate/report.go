package main

import (
	"bytes"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/report"
)

func (a *app) report() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "write the estate, and a replay, as one HTML file",
		ArgsUsage:   "[HISTORY]",
		Description: "feedgate report --since 90d --out estate.html",
		Flags:       withCommon(append(historyFlags(), outFlag("feedgate-report.html"))...),
		Action:      a.runReport,
	}
}

func (a *app) runReport(c *cli.Context) error {
	w, o, err := a.replayOptions(c)
	if err != nil {
		return err
	}
	r, err := report.Gather(c.Context, w, o)
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := render.HTML(&page, r); err != nil {
		return err
	}
	return a.save(c, page.Bytes(), nil)
}
