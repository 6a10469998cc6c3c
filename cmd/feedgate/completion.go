package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

func (a *app) completion() *cli.Command {
	return &cli.Command{
		Name:        "completion",
		Usage:       "print a script that completes commands and flags",
		ArgsUsage:   "bash|zsh|fish",
		Description: `eval "$(feedgate completion bash)"`,
		Action:      a.runCompletion,
	}
}

func (a *app) runCompletion(c *cli.Context) (err error) {
	var script string
	switch c.Args().First() {
	case "bash":
		script = bashCompletion(c.App)
	case "zsh":
		script = "autoload -U +X bashcompinit && bashcompinit\n" + bashCompletion(c.App)
	case "fish":
		script, err = c.App.ToFishCompletion()
	default:
		err = usageError(c, "completion takes bash, zsh or fish")
	}
	if err == nil {
		_, err = io.WriteString(a.stdout, script)
		err = unwritten(err)
	}
	return err
}

func bashCompletion(program *cli.App) string {
	var commands []string
	var cases strings.Builder
	for _, command := range program.Commands {
		var flags []string
		for _, flag := range command.Flags {
			flags = append(flags, "--"+flag.Names()[0])
		}
		commands = append(commands, command.Name)
		fmt.Fprintf(&cases, "\t*:%s:-*) choices='%s' ;;\n", command.Name, strings.Join(flags, " "))
	}
	return fmt.Sprintf(`_feedgate() {
	local word=${COMP_WORDS[COMP_CWORD]} choices=
	case $COMP_CWORD:${COMP_WORDS[1]}:$word in
	1:*) choices='%s' ;;
%s	esac
	COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _feedgate feedgate
`, strings.Join(commands, " "), &cases)
}
