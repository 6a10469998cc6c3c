package main

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/feedgate/feedgate"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/workspace"
)

// config is what this process supplies to the gate.
func (a *app) config(c *cli.Context) feedgate.Config {
	supplied := feedgate.Config{Log: a.logger(c), Warn: a.warn, Now: a.now}
	if f, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		supplied.Progress = a.progressBar
	}
	return supplied
}

func (a *app) warn(err error) { render.Error(a.stderr, err) }

// logger writes to standard error, as FEEDGATE_LOG or --verbose asks.
func (a *app) logger(c *cli.Context) *slog.Logger {
	debug := &slog.HandlerOptions{Level: slog.LevelDebug}
	setting := os.Getenv("FEEDGATE_LOG")
	switch strings.ToLower(strings.TrimSpace(setting)) {
	case "json":
		return slog.New(slog.NewJSONHandler(a.stderr, debug))
	case "debug":
		return slog.New(slog.NewTextHandler(a.stderr, debug))
	case "":
	default: // a slip here must not hold a load
		a.warn(problem.New("FEEDGATE_LOG is %q, and is ignored", setting).Try("set it to debug or json"))
	}
	if c.Bool("verbose") {
		return slog.New(slog.NewTextHandler(a.stderr, debug))
	}
	return slog.New(slog.DiscardHandler)
}

// longRead is the size from which a file takes long enough to deserve a bar.
const longRead = 32 << 20

func (a *app) progressBar(label string, size int64) io.WriteCloser {
	return progressbar.NewOptions64(max(size, 1),
		progressbar.OptionSetWriter(a.stderr),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowBytes(true),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetVisibility(size >= longRead))
}

func (a *app) workspace(c *cli.Context) (workspace.Workspace, error) {
	p, err := config.Load(policyFile(c))
	return workspace.New(p, workspace.Config(a.config(c))), err
}

// lineageWorkspace is for the commands that can do without a policy. It adds the SQL and DDL that their flags give.
func (a *app) lineageWorkspace(c *cli.Context, needsPolicy bool) (workspace.Workspace, error) {
	p, err := optionalPolicy(c, needsPolicy || c.String("policy") != "")
	if err != nil {
		return workspace.Workspace{}, err
	}
	l := &p.Lineage
	l.SQL = addPaths(p, l.SQL, c.StringSlice("sql"))
	l.BI = addPaths(p, l.BI, c.StringSlice("bi"))
	l.Logs = addPaths(p, l.Logs, c.StringSlice("log"))
	l.Schema = addPaths(p, l.Schema, c.StringSlice("schema"))
	d, searchPath, err := dialectAndPath(c)
	l.Dialect = cmp.Or(d, l.Dialect)
	if searchPath != nil {
		l.SearchPath = searchPath
	}
	return workspace.New(p, workspace.Config(a.config(c))), err
}

// optionalPolicy passes over a policy that is not needed, if flags give the SQL or DDL.
func optionalPolicy(c *cli.Context, needed bool) (*config.Policy, error) {
	givenByFlags := c.IsSet("sql") || c.IsSet("bi") || c.IsSet("log") || c.IsSet("schema")
	if givenByFlags && !needed {
		return &config.Policy{}, nil
	}
	p, err := config.Load(policyFile(c))
	switch {
	case errors.Is(err, config.ErrNoFeeds):
		return p, nil
	case errors.Is(err, config.ErrMissing) && !needed:
		return &config.Policy{}, nil
	}
	return p, err
}

func addPaths(p *config.Policy, paths, fromFlags []string) []string {
	for _, path := range fromFlags {
		if p.Dir() != "." { // the policy's paths are relative to it, and these are not
			path, _ = filepath.Abs(path)
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}
