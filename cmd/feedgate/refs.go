package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/models"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) refs() *cli.Command {
	return &cli.Command{
		Name:        "refs",
		Usage:       "list the columns that are read, or say who reads one",
		ArgsUsage:   "[FEED[.COLUMN]]",
		Description: "feedgate refs registration.reg_country",
		Flags: withCommon(append(lineageFlags(),
			&cli.StringFlag{
				Name:  "model",
				Usage: "trace a model's `NAME.COLUMN` back to its sources, in the policy's models or those at --sql",
			},
			&cli.BoolFlag{Name: "refresh", Usage: "first read the live query history and the BI servers into the ledger"})...),
		Action: a.runRefs,
	}
}

func (a *app) runRefs(c *cli.Context) error {
	if c.NArg() > 1 {
		return usageError(c, "refs takes one feed, pattern or column")
	}
	_, err := os.Stat(policyFile(c))
	needsPolicy := err == nil && !c.IsSet("schema") && !c.IsSet("model") // without DDL, only it can say which tables there are
	w, err := a.lineageWorkspace(c, needsPolicy)
	if err != nil {
		return err
	}
	if c.IsSet("model") {
		trace, err := models.TraceColumn(c.Context, w, append(c.StringSlice("sql"), c.Args().Slice()...), c.String("model"), a.runAside)
		if err != nil {
			return err
		}
		return show(a, c, trace, render.Trace)
	}
	list, err := refs.Run(c.Context, w, c.Args().First(), c.Bool("refresh"))
	switch {
	case err != nil:
		return err
	case wantsJSON(c):
		return unwritten(render.RefsJSON(a.stdout, list))
	}
	return unwritten(render.Text(a.stdout, list, render.Refs))
}
