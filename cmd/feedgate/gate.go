package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/render"
)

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
			if !slices.Contains(*paths, path) {
				*paths = append(*paths, path)
			}
		}
	}
	d, path, err := dialectAndPath(c)
	if l.Dialect = cmp.Or(d, l.Dialect); path != nil {
		l.SearchPath = path
	}
	return a.gateOn(p), err
}
