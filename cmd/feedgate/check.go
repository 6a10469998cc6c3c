package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/watch"
)

func (a *app) check() *cli.Command {
	return &cli.Command{
		Name: "check", Usage: "grade the deliveries, and run the load if it may go on", ArgsUsage: "[FEED…] [-- LOAD COMMAND]",
		Description: "feedgate check registration -- ./load.sh --fast",
		Flags: withCommon(append(gateFlags(),
			&cli.StringFlag{Name: "source", Usage: "check this `FILE` or glob instead of the feed's source; - is standard input"},
			&cli.BoolFlag{Name: "backfill", Usage: "gate an old delivery: alert nobody, and leave holds and baselines alone"},
			&cli.StringFlag{Name: "manifest", Usage: "with --backfill, compare with this `FILE`"})...),
		Action: func(c *cli.Context) error {
			o := gate.Options{Source: c.String("source"), Backfill: c.Bool("backfill"), Manifest: c.String("manifest")}
			if a.loadCommand != nil && len(a.loadCommand) == 0 {
				return usageError(c, "no load command follows --")
			}
			if o.Spooled = o.Source == "-"; o.Spooled {
				spool, err := spool(a.stdin)
				if err != nil {
					return err
				}
				defer os.Remove(spool.Name())
				defer spool.Close()
				o.Source, a.stdin = spool.Name(), spool
			}
			if a.loadCommand != nil {
				o.Load = func(ctx context.Context) error {
					if wantsJSON(c) {
						return a.runAside(ctx, "", a.loadCommand)
					}
					return a.runCommand(ctx, "", a.loadCommand, a.stdout)
				}
			}
			return a.runGate(c, o)
		},
	}
}

// gateFlags are those of check and append.
func gateFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "load-id", Usage: "identify the delivery by `ID`, rather than by its contents"},
		&cli.BoolFlag{Name: "dry-run", Usage: "write, send and load nothing"},
		failOnFlag(),
		&cli.BoolFlag{Name: "require-baseline", Usage: "exit 2 at a first inspection"},
		&cli.StringFlag{Name: "bypass", EnvVars: []string{"FEEDGATE_BYPASS"}, Usage: "run the load regardless, and announce it as `\"NAME: REASON\"`"},
	}
}

func (a *app) runGate(c *cli.Context, o gate.Options) (err error) {
	o.Feeds, o.LoadID, o.DryRun, o.RequireBaseline = c.Args().Slice(), c.String("load-id"), c.Bool("dry-run"), c.Bool("require-baseline")
	if o.FailOn, err = failOn(c); err != nil {
		return err
	}
	if text := c.String("bypass"); text != "" {
		by, reason, _ := strings.Cut(text, ":")
		if o.Bypass = (&ledger.Signature{By: strings.TrimSpace(by), Reason: strings.TrimSpace(reason), At: a.now()}); o.Bypass.By == "" || o.Bypass.Reason == "" {
			return usageError(c, `a bypass needs a name and a reason, as in --bypass "NAME: REASON"`)
		}
	}
	g, err := a.gate(c)
	if err != nil && o.Bypass != nil && !o.Append && !o.DryRun {
		return a.bypassWithoutPolicy(c.Context, o, err)
	}
	if err != nil {
		return err
	}
	o.Guard = watch.Guard(g)
	o.Decided = func(v *gate.Verdict) (err error) {
		switch a.explainFailures(v); {
		case !wantsJSON(c):
			err = render.Text(a.stdout, v, render.Check)
		case !o.Append:
			err = render.JSON(a.stdout, v)
		}
		if err != nil && o.Bypass != nil { // nothing stops a bypass
			g.Warn(unwritten(err))
			return nil
		}
		return unwritten(err)
	}
	v, err := g.Check(c.Context, o)
	if v == nil {
		return err
	}
	switch a.exitCode = v.ExitCode(); {
	case o.Append && wantsJSON(c):
		return cmp.Or(err, unwritten(render.JSON(a.stdout, v)))
	case o.Append:
		return cmp.Or(err, unwritten(render.Text(a.stdout, v, render.Appended)))
	}
	return err
}

func (a *app) bypassWithoutPolicy(ctx context.Context, o gate.Options, cause error) error {
	render.Error(a.stderr, cause)
	render.Error(a.stderr, problem.New("BYPASSED by %s: %s", o.Bypass.By, o.Bypass.Reason).Try("with no policy nobody could be told, so tell them yourself"))
	if o.Load == nil {
		return nil
	}
	if err := o.Load(ctx); err != nil {
		return fmt.Errorf("%w: %w", gate.ErrLoadFailed, err)
	}
	return nil
}

// explainFailures gives each cause once, however many feeds it stopped.
func (a *app) explainFailures(v *gate.Verdict) {
	said := map[string]bool{}
	for _, f := range v.Feeds {
		if f.Err != nil && !said[f.Error] {
			said[f.Error] = true
			render.Error(a.stderr, f.Err)
		}
	}
}

// spool keeps standard input in a file, so that the load command can read it too.
func spool(stdin io.Reader) (*os.File, error) {
	f, err := os.CreateTemp("", "feedgate-*")
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(f, stdin)
	if _, seekErr := f.Seek(0, io.SeekStart); err != nil || seekErr != nil {
		return nil, problem.At("standard input", "%w", errors.Join(err, seekErr, f.Close(), os.Remove(f.Name()))).Try("check the free space in $TMPDIR")
	}
	return f, nil
}
