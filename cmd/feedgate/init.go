package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/starter"
)

func (a *app) init() *cli.Command {
	return &cli.Command{
		Name:        "init",
		Usage:       "write a starter policy and manifests; run again, it only adds",
		ArgsUsage:   "[DATA OR DDL FILE…]",
		Description: "feedgate init --connection '${WAREHOUSE_URL}' --tables 'stage.*' --target 'raw.{table}' --sql reports",
		Flags: withCommon(append(sqlFlags(),
			&cli.BoolFlag{Name: "example", Usage: "write the example estate instead: a feed, its reports and some deliveries"},
			&cli.StringFlag{
				Name:  "connection",
				Usage: "find the tables, or a file's target, at this `URL`, or on the policy's connection of that name",
			},
			&cli.StringSliceFlag{Name: "tables", Usage: "only the tables that match `PATTERN`, such as 'stage.sf_*'"},
			&cli.StringFlag{Name: "target", Usage: "the `NAME` that reports read; {table} is the source's, less any _stg"})...),
		Action: a.runInit,
	}
}

func (a *app) runInit(c *cli.Context) (err error) {
	if c.Bool("example") {
		notes, err := starter.Example(policyFile(c))
		if err != nil {
			return err
		}
		return show(a, c, render.File{Version: 1, Name: policyFile(c), Notes: notes}, render.Wrote)
	}
	o := starter.Options{
		Policy:     policyFile(c),
		Connection: c.String("connection"),
		Tables:     c.StringSlice("tables"),
		Target:     c.String("target"),
		Files:      slices.Concat(c.Args().Slice(), c.StringSlice("schema")),
		SQL:        c.StringSlice("sql"),
		BI:         c.StringSlice("bi"),
		Log:        a.logger(c),
	}
	if o.Dialect, o.SearchPath, err = dialectAndPath(c); err != nil {
		return err
	}
	result, err := starter.Run(c.Context, o)
	if err != nil {
		return err
	}
	return show(a, c, result, render.Init)
}
