package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/replay"
)

func (a *app) replay() *cli.Command {
	return &cli.Command{
		Name: "replay", Usage: "run past changes through the policy: the ledger's, a file's, or those between dated snapshots", ArgsUsage: "[HISTORY]",
		Description: "feedgate replay --since 2027-01-01 --against old-policy.toml",
		Flags:       withFormats([]string{"markdown"}, append(historyFlags(), &cli.StringFlag{Name: "against", Usage: "show only what the `POLICY` grades differently"})...),
		Action: func(c *cli.Context) error {
			g, o, err := a.replayOptions(c)
			if err != nil {
				return err
			}
			o.Against = c.String("against")
			result, err := replay.Run(c.Context, g, o)
			if err != nil {
				return err
			}
			if result.Summary.Missed > 0 {
				a.exitCode = gate.ExitHeld
			}
			return show(a, c, result, render.Replay)
		},
	}
}

// historyFlags are those of replay and report.
func historyFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "since", Usage: "start at `WHEN`: 2027-01-01, or 90d for that long ago"},
		&cli.StringFlag{Name: "until", Usage: "end at `WHEN`; a day is included"},
		&cli.StringFlag{Name: "refs", Usage: "grade with the referenced `LIST` of today, or as the ledger recorded it then", DefaultText: "then, for the ledger"},
	}
}

func (a *app) replayOptions(c *cli.Context) (g *gate.Gate, o replay.Options, err error) {
	o.History, o.List = c.Args().First(), replay.List(c.String("refs"))
	switch {
	case c.NArg() > 1:
		return nil, o, usageError(c, "%s takes one file or folder", c.Command.Name)
	case o.List != "" && o.List != replay.Today && o.List != replay.Then:
		return nil, o, usageError(c, "--refs is today or then, not %q", o.List)
	}
	if g, err = a.gate(c); err != nil {
		return nil, o, err
	}
	for flag, bound := range map[string]*time.Time{"since": &o.Since, "until": &o.Until} {
		var ok bool
		if *bound, ok = config.ParsePast(c.String(flag), g.Policy.In(a.now()), flag == "until"); !ok && c.IsSet(flag) {
			return nil, o, usageError(c, "--%s is a date or a length of time, such as 2027-01-01 or 90d, not %q", flag, c.String(flag))
		}
	}
	return g, o, nil
}
