package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/render"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// withCommon adds the flags that every command takes.
func withCommon(flags ...cli.Flag) []cli.Flag { return withFormats(nil, flags...) }

// withFormats is withCommon for a command that has more formats than text and JSON.
func withFormats(more []string, flags ...cli.Flag) []cli.Flag {
	formats := append([]string{"text", "json"}, more...)
	choice := strings.Replace(words.List(formats, len(formats)), " and ", " or ", 1)
	for _, flag := range flags {
		if b, ok := flag.(*cli.BoolFlag); ok {
			b.DisableDefaultText = true
		}
	}
	return append(flags,
		&cli.StringFlag{Name: "policy", EnvVars: []string{"FEEDGATE_POLICY"}, Usage: "the policy `FILE`", DefaultText: config.DefaultFile},
		&cli.StringFlag{Name: "format", Value: "text", Usage: choice, Action: func(c *cli.Context, format string) error {
			if !slices.Contains(formats, format) {
				return usageError(c, "unknown format %q; it is %s", format, choice)
			}
			return nil
		}})
}

func policyFile(c *cli.Context) string { return cmp.Or(c.String("policy"), config.DefaultFile) }
func wantsJSON(c *cli.Context) bool    { return c.String("format") == "json" }

// show writes a result in the format that was asked for.
func show[T any](a *app, c *cli.Context, result T, write func(render.Page, T)) error {
	switch c.String("format") {
	case "json":
		return render.JSON(a.stdout, result)
	case "markdown":
		return render.Markdown(a.stdout, result, write)
	}
	return render.Text(a.stdout, result, write)
}

func (a *app) gate(c *cli.Context) (*gate.Gate, error) {
	p, err := config.Load(policyFile(c))
	return a.gateOn(p), err
}

func (a *app) gateOn(p *config.Policy) *gate.Gate {
	g := &gate.Gate{Policy: p, Now: a.now, Cache: cache.Default(), Warn: func(err error) { render.Error(a.stderr, err) }}
	if f, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		g.Progress = a.progressBar
	}
	return g
}

// longRead is the size from which a file takes long enough to deserve a bar.
const longRead = 32 << 20

func (a *app) progressBar(label string, size int64) io.WriteCloser {
	return progressbar.NewOptions64(max(size, 1), progressbar.OptionSetWriter(a.stderr), progressbar.OptionSetDescription(label),
		progressbar.OptionShowBytes(true), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetVisibility(size >= longRead))
}

func sqlFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "sql", Usage: "report SQL at `PATH`: a file, a folder or a glob"},
		&cli.StringSliceFlag{Name: "schema", Usage: "tables from the `DDL` file or folder"},
		&cli.StringFlag{Name: "dialect", Usage: "postgres, snowflake, mysql or sqlite"},
		&cli.StringFlag{Name: "search-path", Usage: "the `SCHEMAS` of unqualified names, with commas between"},
	}
}

func lineageFlags() []cli.Flag {
	return append(sqlFlags(), &cli.StringSliceFlag{Name: "log", Usage: "a query log `FILE`"})
}

func dialectAndPath(c *cli.Context) (d manifests.Dialect, path []string, err error) {
	for entry := range strings.SplitSeq(c.String("search-path"), ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			path = append(path, entry)
		}
	}
	if err := d.UnmarshalText([]byte(c.String("dialect"))); err != nil {
		return d, nil, usageError(c, "%w", err)
	}
	return d, path, nil
}

// lineageGate is for the commands that need no policy. Given SQL or DDL as flags, they use one only if it is named or needed.
func (a *app) lineageGate(c *cli.Context, needed bool) (*gate.Gate, error) {
	p, named := &config.Policy{}, needed || c.String("policy") != ""
	if named || !c.IsSet("sql") && !c.IsSet("log") && !c.IsSet("schema") {
		loaded, err := config.Load(policyFile(c))
		switch {
		case err == nil, errors.Is(err, config.ErrNoFeeds):
			p = loaded
		case named || !errors.Is(err, config.ErrMissing):
			return nil, err
		}
	}
	l := &p.Lineage
	for flag, paths := range map[string]*[]string{"sql": &l.SQL, "log": &l.Logs, "schema": &l.Schema} {
		for _, path := range c.StringSlice(flag) {
			if p.Dir() != "." { // the policy's paths are relative to it, and these are not
				path, _ = filepath.Abs(path)
			}
			*paths = append(*paths, path)
		}
	}
	d, path, err := dialectAndPath(c)
	if l.Dialect = cmp.Or(d, l.Dialect); path != nil {
		l.SearchPath = path
	}
	return a.gateOn(p), err
}

func failOnFlag() cli.Flag {
	return &cli.StringFlag{Name: "fail-on", Value: "stop", Usage: "the least `BAND` that holds the load: informational, warning or stop"}
}

func failOn(c *cli.Context) (band grader.Band, err error) {
	if band.UnmarshalText([]byte(strings.ToLower(c.String("fail-on")))) != nil || band == grader.None {
		return band, usageError(c, "--fail-on is informational, warning or stop, not %q", c.String("fail-on"))
	}
	return band, nil
}
