package main

import (
	"cmp"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate"
	"github.com/feedgate/feedgate/internal/render"
)

func (a *app) append() *cli.Command {
	again := &cli.BoolFlag{Name: "again", Usage: "load the rows even if they, or the id, have been loaded before"}
	held := &cli.BoolFlag{Name: "held", Usage: "load the deliveries that keep_held has kept, in place of the stage"}
	return &cli.Command{
		Name:        "append",
		Usage:       "check a stage, then move its rows into the target",
		ArgsUsage:   "FEED…",
		Description: "feedgate append registration --load-id 2027-03-09",
		Flags:       withCommon(append(gateFlags(), again, held)...),
		Action:      a.runAppend,
	}
}

func (a *app) runAppend(c *cli.Context) error {
	if c.NArg() == 0 {
		return usageError(c, "append needs a feed, or several")
	}
	shared, err := a.gateOptions(c)
	if err != nil {
		return err
	}
	g, err := feedgate.Open(policyFile(c), a.config(c))
	if err != nil {
		return err
	}
	v, err := g.AppendAll(c.Context, c.Args().Slice(), feedgate.AppendOptions{Options: shared, Again: c.Bool("again"),
		Held: c.Bool("held")})
	if v == nil {
		return err
	}
	return cmp.Or(a.unlessShown(err), unwritten(a.showAppended(c, v)))
}

func (a *app) showAppended(c *cli.Context, v *feedgate.Verdict) (err error) {
	if wantsJSON(c) {
		return render.JSON(a.stdout, v)
	}
	if report := v.AppendReport(); report != "" {
		_, err = io.WriteString(a.stdout, report)
	}
	return err
}
