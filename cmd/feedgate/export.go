package main

import (
	"cmp"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/dbtexport"
	"github.com/feedgate/feedgate/internal/refs"
)

func (a *app) export() *cli.Command {
	return &cli.Command{
		Name:        "export",
		Usage:       "write the policy's checks on rows as dbt tests",
		ArgsUsage:   "dbt",
		Description: "feedgate export dbt --out models/sources.yml",
		Flags: withCommon(outFlag("sources.yml"),
			&cli.BoolFlag{Name: "flat", Usage: "for dbt 1.8 to 1.10.7: put each test's arguments directly under it"}),
		Action: a.runExport,
	}
}

func (a *app) runExport(c *cli.Context) error {
	if c.NArg() != 1 || c.Args().First() != "dbt" {
		return usageError(c, "write feedgate export dbt")
	}
	if err := dbtexport.CheckReplaceable(c.String("out")); err != nil {
		return err
	}
	w, err := a.workspace(c)
	if err != nil {
		return err
	}
	list, err := refs.Run(c.Context, w, "", false)
	if err != nil {
		return err
	}
	manifest, err := w.Policy.Path(cmp.Or(w.Policy.Lineage.DBT, w.Policy.Models.DBT))
	if err != nil {
		return err
	}
	data, notes, err := dbtexport.Sources(w.Policy, list, dbtexport.DeclaredNear(c.String("out"), manifest), c.Bool("flat"))
	if err != nil {
		return err
	}
	return a.save(c, data, notes)
}
