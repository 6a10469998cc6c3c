package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/feedgate/feedgate/internal/answer"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/workspace"
)

func (a *app) clear() *cli.Command {
	return &cli.Command{
		Name:        "clear",
		Usage:       "let a held delivery through",
		ArgsUsage:   "FEED…",
		Description: `feedgate clear registration --by "$USER" --reason "reports now read country_code"`,
		Flags: withCommon(byFlag(),
			&cli.StringFlag{Name: "reason", Usage: "why the load may go on"},
			&cli.StringFlag{Name: "hold", Usage: "refuse unless the held findings are still those of hold `ID`"}),
		Action: a.runClear,
	}
}

func (a *app) runClear(c *cli.Context) error {
	if strings.TrimSpace(c.String("reason")) == "" {
		return usageError(c, "clear needs --reason")
	}
	return a.answer(c, "Cleared", func(w workspace.Workspace, by ledger.Signature) (*answer.Result, error) {
		return answer.Clear(c.Context, w, c.Args().Slice(), by, c.String("hold"))
	})
}

func byFlag() cli.Flag {
	return &cli.StringFlag{Name: "by", Usage: "the `NAME` of the person answering"}
}

// signed starts a command by which a person answers for something.
func (a *app) signed(c *cli.Context) (workspace.Workspace, ledger.Signature, error) {
	by := ledger.Signature{By: strings.TrimSpace(c.String("by")), Reason: strings.TrimSpace(c.String("reason")), At: a.now()}
	if c.NArg() == 0 || by.By == "" {
		subject := strings.TrimSuffix(c.Command.ArgsUsage, "…")
		return workspace.Workspace{}, by, usageError(c, "%s needs %s, and --by with a name", c.Command.Name, subject)
	}
	w, err := a.workspace(c)
	return w, by, err
}

// answer is what clear and ack share.
func (a *app) answer(c *cli.Context, verb string, act func(workspace.Workspace, ledger.Signature) (*answer.Result, error)) error {
	w, by, err := a.signed(c)
	if err != nil {
		return err
	}
	result, err := act(w, by)
	if err != nil {
		return err
	}
	return show(a, c, result, func(p render.Page, result *answer.Result) { render.Answer(p, result, verb) })
}
