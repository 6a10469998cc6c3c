// Package starter writes a first policy and manifests, and adds to them later. It never changes what is there.
package starter

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/manifests"
)

// Options say what to make feeds of.
type Options struct {
	Policy     string   // the file to create or add to
	Connection string   // a URL, or the name of one in the policy
	Tables     []string // patterns of names, with or without the schema
	Target     string   // the pattern of each table's target, such as raw.{table}
	Files      []string // DDL, manifests or data
	SQL, BI    []string
	Dialect    manifests.Dialect
	SearchPath []string
	Log        *slog.Logger // needed only with a connection
}

// A Result says what was written.
type Result struct {
	Version int      `json:"version"`
	Policy  string   `json:"policy"`
	Created bool     `json:"created"`
	Added   []string `json:"added"`
	Kept    []string `json:"kept"` // the feeds that were there already
	Notes   []string `json:"notes,omitempty"`
}

// A feed is one to be written.
type feed struct {
	table  manifests.Table
	source config.Source
	target string

	stamped  bool // its file has a date in its name
	headless bool

	isDelimited bool
}

type starter struct {
	Options
	Result Result
	policy *config.Policy
	text   strings.Builder // to be added to the policy

	targetConnection string // of the feeds of files, if it is known
}

// Run creates or extends the policy.
func Run(ctx context.Context, o Options) (*Result, error) {
	s := &starter{Options: o, Result: Result{Version: 1, Policy: o.Policy, Added: []string{}, Kept: []string{}}}
	existing, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	feeds, err := s.discover(ctx)
	if err != nil {
		return nil, err
	}
	manifestsToWrite := map[string][]byte{}
	for _, f := range feeds {
		if err := s.add(f, manifestsToWrite); err != nil {
			return nil, err
		}
	}
	s.noteSlips()
	if len(s.policy.Feeds) == 0 {
		s.Result.Notes = append(s.Result.Notes,
			"It has no feeds yet. Run init again with a data file, DDL, or --connection URL --tables PATTERN.")
	}
	if s.text.Len() == 0 {
		return &s.Result, nil
	}
	whole := []byte(existing + s.text.String())
	if _, err := config.Parse(o.Policy, whole); err != nil && !errors.Is(err, config.ErrNoFeeds) {
		return nil, problem.New("the policy would not be valid with these additions, so nothing was written: %w", err)
	}
	for name, data := range manifestsToWrite {
		if err := textfile.Replace(filepath.Join(s.policy.Dir(), name), data); err != nil {
			return nil, err
		}
	}
	return &s.Result, textfile.Replace(o.Policy, whole)
}

// noteSlips is for flags that are valid, and seldom meant.
func (s *starter) noteSlips() {
	note := func(text string) { s.Result.Notes = append(s.Result.Notes, text) }
	if s.Target != "" && len(s.Result.Added) > 1 && !strings.Contains(s.Target, "{table}") {
		note("All these feeds have the one target " + s.Target + ". For one each, edit the policy, or start again with 'SCHEMA.{table}'.")
	}
	if s.Target != "" && len(s.Result.Kept) > 0 {
		note("--target does not apply to feeds that were there already; set theirs in the policy.")
	}
	for _, path := range slices.Concat(s.SQL, s.BI) {
		if _, err := os.Stat(path); err != nil && !glob.IsPattern(path) {
			note(path + " does not exist. Create it, or correct [lineage], before the first check.")
		}
	}
}

// open reads the policy, or starts one.
func (s *starter) open(ctx context.Context) (existing string, err error) {
	data, err := os.ReadFile(s.Policy)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.Result.Created = true
		s.Dialect = cmp.Or(s.Dialect, s.dialectOfExports(ctx))
		s.text.WriteString(s.head())
		data = []byte(s.text.String())
	case err != nil:
		return "", problem.File(s.Policy, err)
	case textfile.UTF16(data) != nil:
		existing = textfile.Decode(data)
	default:
		existing = string(data)
	}
	s.policy, err = config.Parse(s.Policy, data)
	if err != nil && !errors.Is(err, config.ErrNoFeeds) {
		return "", err
	}
	listed := slices.Concat(s.policy.Lineage.SQL, s.policy.Lineage.BI)
	isUnlisted := func(path string) bool { return !slices.Contains(listed, s.relative(path)) }
	if slices.ContainsFunc(slices.Concat(s.SQL, s.BI), isUnlisted) {
		s.Result.Notes = append(s.Result.Notes, "The policy's [lineage] was left as it is; add the SQL paths there.")
	}
	return existing, nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func (s *starter) add(f feed, files map[string][]byte) error {
	base := strings.ToLower(unsafeInName.ReplaceAllString(f.table.Name.Table, "_"))
	name := base
	for _, have := range s.policy.FeedNames() {
		sameSource := s.policy.Feeds[have].Source == f.source
		isEarlierFile := have == base && f.source.Table == "" && !slices.Contains(s.Result.Added, have)
		if sameSource || isEarlierFile {
			s.Result.Kept = append(s.Result.Kept, have)
			return nil
		}
	}
	for n := 1; s.policy.Feeds[name].Source != (config.Source{}); n++ {
		name = base + "_" + strconv.Itoa(n)
		if n == 1 && f.table.Name.Schema != "" {
			name = strings.ToLower(unsafeInName.ReplaceAllString(f.table.Name.Schema, "_")) + "_" + base
		}
	}
	manifest := path.Join("manifests", name+".toml")
	if _, err := os.Stat(filepath.Join(s.policy.Dir(), manifest)); err != nil {
		if files[manifest], err = f.table.Manifest(); err != nil {
			return err
		}
	}
	if strings.HasPrefix(base, "stg_") && strings.Contains(s.Target, "{table}") {
		s.Result.Notes = append(s.Result.Notes, "The target of "+name+" is "+f.target+". Correct it if your reports read another table.")
	}
	s.writeFeed(name, f, manifest)
	s.policy.Feeds[name] = config.Feed{Source: f.source}
	s.Result.Added = append(s.Result.Added, name)
	return nil
}
