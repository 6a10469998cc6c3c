// Package dbtexport writes a policy's checks on rows as the tests of a dbt sources.yml, and says what they cannot express.
package dbtexport

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/dbt"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

type file struct {
	Version int       `yaml:"version"`
	Sources []*source `yaml:"sources"`
}

type source struct {
	Name     string   `yaml:"name"`
	Database string   `yaml:"database,omitempty"`
	Schema   string   `yaml:"schema"`
	Tables   []*table `yaml:"tables"`
}

type table struct {
	Name    string    `yaml:"name"`
	Quoting quoting   `yaml:"quoting,omitempty"`
	Columns []*column `yaml:"columns,omitempty"`
}

type quoting struct {
	Schema     bool `yaml:"schema,omitempty"`
	Identifier bool `yaml:"identifier,omitempty"`
}

type column struct {
	Name  string            `yaml:"name"`
	Quote bool              `yaml:"quote,omitempty"`
	Tests []map[string]test `yaml:"data_tests"` // each under its one name
}

type exporter struct {
	file
	policy   *config.Policy
	dialect  manifests.Dialect
	flat     bool
	declared []dbt.Declared
	notes    []string
}

const heading = "# Written by feedgate export dbt. Edit the policy, and export again.\n"

// Sources returns the file, and a line for each thing that it leaves out. The file starts with those lines too.
func Sources(p *config.Policy, list *refs.Result, declared []dbt.Declared, flat bool) (data []byte, notes []string, err error) {
	empty := file{Version: 2, Sources: []*source{}}
	e := &exporter{file: empty, policy: p, dialect: list.Dialect, flat: flat, declared: declared, notes: []string{
		"Not exported: the rules on schemas and files, and who reads what. A dbt test sees only rows.",
		"dbt tests the whole table after the load, where the gate tests each delivery before it.",
	}}
	for _, w := range p.Calendar {
		e.notes = append(e.notes, fmt.Sprintf("Not exported: the calendar window %q.", w.Name))
	}
	for _, name := range p.FeedNames() {
		if err := e.addFeed(name, list.Feeds[name], list.Assumed); err != nil {
			return nil, nil, err
		}
	}
	comments, err := e.setAside()
	if err != nil {
		return nil, nil, err
	}
	out := bytes.NewBufferString(heading)
	for _, note := range e.notes {
		out.WriteString("# " + words.Plain(note) + "\n")
	}
	body, err := encoded(e.file)
	return slices.Concat(out.Bytes(), body, comments), e.notes, err
}

// CheckReplaceable refuses a file that is someone else's work, since most dbt projects have a sources.yml.
func CheckReplaceable(path string) error {
	data, _ := os.ReadFile(path)
	if len(data) > 0 && !bytes.HasPrefix(data, []byte(strings.TrimSpace(heading))) {
		return problem.At(path, "it exists, and feedgate did not write it").Try("pass another name to --out")
	}
	return nil
}

func (e *exporter) leaveOut(feed, format string, args ...any) {
	e.notes = append(e.notes, "Not exported, for "+feed+": "+fmt.Sprintf(format, args...)+".")
}

// needsQuotes reports whether the engine would take a name for another, or for a keyword, without them.
func (e *exporter) needsQuotes(name string, spelledBy manifests.Dialect) bool {
	if spelledBy != e.dialect && name == strings.ToLower(name) { // a manifest's names are folded as the engine folds them
		spelledBy = ""
	} else {
		spelledBy = e.dialect
	}
	return manifests.NameOf(name).Quoted(spelledBy) != name || dialect.IsReserved(strings.ToLower(name))
}

// table finds or adds a table, and returns it with its source's name.
func (e *exporter) table(name manifests.Name, spelledBy manifests.Dialect) (*table, string) {
	schema := cmp.Or(name.Schema, "main")
	sourceName := strings.ToLower(strings.TrimPrefix(name.Database+"_"+schema, "_"))
	i := slices.IndexFunc(e.Sources, func(s *source) bool { return s.Name == sourceName })
	if i < 0 {
		i = len(e.Sources)
		e.Sources = append(e.Sources, &source{Name: sourceName, Database: name.Database, Schema: schema})
	}
	s := e.Sources[i]
	j := slices.IndexFunc(s.Tables, func(t *table) bool { return t.Name == name.Table })
	if j < 0 {
		j = len(s.Tables)
		quotes := quoting{Schema: e.needsQuotes(schema, spelledBy), Identifier: e.needsQuotes(name.Table, spelledBy)}
		s.Tables = append(s.Tables, &table{Name: name.Table, Quoting: quotes})
	}
	return s.Tables[j], sourceName
}
