package main

import (
	"bytes"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/report"
	"github.com/feedgate/feedgate/internal/textfile"
)

func (a *app) report() *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write the estate, and a replay, as one HTML file", ArgsUsage: "[HISTORY]",
		Description: "feedgate report --since 90d --out estate.html",
		Flags:       withCommon(append(historyFlags(), outFlag("feedgate-report.html"))...),
		Action: func(c *cli.Context) error {
			g, o, err := a.replayOptions(c)
			if err != nil {
				return err
			}
			r, err := report.Gather(c.Context, g, o)
			if err != nil {
				return err
			}
			var page bytes.Buffer
			if err := render.HTML(&page, r); err != nil {
				return err
			}
			return a.save(c, page.Bytes(), nil)
		},
	}
}

func outFlag(name string) cli.Flag {
	return &cli.StringFlag{Name: "out", Aliases: []string{"o"}, Value: name, Usage: "write to `FILE`; - is standard output"}
}

// save writes what a command made to --out, and says so.
func (a *app) save(c *cli.Context, data []byte, notes []string) error {
	if c.String("out") == "-" {
		_, err := a.stdout.Write(data)
		return err
	}
	if err := textfile.Replace(c.String("out"), data); err != nil {
		return err
	}
	return show(a, c, render.File{Version: 1, Name: c.String("out"), Notes: notes}, render.Wrote)
}
