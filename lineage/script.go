package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/manifests"
)

// A script is a source, divided into the statements that may read.
type script struct {
	*Source
	dialect manifests.Dialect
	jobs    []*job
	sameSQL *script // another with this text in another setting
}

// A job is one statement, and then what became of it.
type job struct {
	sqlparse.Statement
	script       *script
	line         int
	path         [][]string
	title, owner string
	target       manifests.Name // what it defines or writes to
	routine      *routine       // that it is part of
	unreadable   string

	tree   *sqlparse.Tree
	syntax *sqlparse.Error

	reads  []read
	gap    *gap
	output *relation // kept only for a definition
	entry  *entry    // that it defines
}

type routine struct {
	name       manifests.Name
	parameters []string
}

type gap struct {
	line, column int
	reason       string
}

func (s *script) split(c Catalog) {
	s.dialect = dialect.OrDefault(cmp.Or(s.Dialect, c.Dialect))
	if err := dialect.Check(s.dialect); err != nil {
		unreadable := *s.Source // the caller's stays as it is
		unreadable.Unreadable = err.Error()
		s.Source = &unreadable
	}
	entries := s.SearchPath
	if len(entries) == 0 {
		entries = c.SearchPath
	}
	j := job{script: s, line: 1, path: parsePath(entries, s.dialect), unreadable: s.Unreadable}
	statements := sqlparse.Split(s.SQL, sqlparse.Dialect(s.dialect))
	for n, stmt := range statements {
		j.line += strings.Count(s.SQL[j.Offset:stmt.Offset], "\n")
		j.Statement = stmt
		j.title, j.owner = cmp.Or(label(stmt.Lead, "name"), j.title), cmp.Or(label(stmt.Lead, "owner"), j.owner)
		switch stmt.Class {
		case sqlparse.Inert, sqlparse.Alter:
		case sqlparse.Setting:
			j.path = stmt.SearchPath(j.path)
		case sqlparse.Routine:
			s.addRoutine(j)
		default:
			next := j
			next.target = qualify(stmt.Target, j.path)
			if n == len(statements)-1 && s.Builds != (manifests.Name{}) {
				next.target = s.Builds
			}
			s.jobs = append(s.jobs, &next)
		}
	}
}

func (s *script) addRoutine(j job) {
	body := j.Body()
	j.routine = &routine{qualify(j.Target, j.path), body.Parameters}
	if len(body.Statements) == 0 {
		j.unreadable = "the body is " + body.Language + ", which is not parsed"
		s.jobs = append(s.jobs, &j)
	}
	for _, stmt := range body.Statements {
		if stmt.Class != sqlparse.Inert && stmt.Class != sqlparse.Setting && stmt.Class != sqlparse.Alter {
			inner := j
			inner.line += strings.Count(s.SQL[j.Offset:min(stmt.Offset, len(s.SQL))], "\n")
			inner.Statement = stmt
			inner.target = qualify(stmt.Target, j.path)
			s.jobs = append(s.jobs, &inner)
		}
	}
}

// label reads "-- key: value" from the comments before a statement.
func label(comments, key string) string {
	for line := range strings.Lines(comments) {
		k, value, found := strings.Cut(strings.TrimLeft(line, "-/*# \t"), ":")
		if found && strings.EqualFold(strings.TrimSpace(k), key) {
			return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(value), "*/"))
		}
	}
	return ""
}

func parsePath(entries []string, d manifests.Dialect) [][]string {
	var path [][]string
	for _, entry := range entries {
		if name, err := manifests.ParseName(entry, d); err == nil {
			path = append(path, name.Parts())
		} else {
			path = append(path, []string{entry})
		}
	}
	schema := dialect.Of(d).DefaultSchema
	if path == nil && schema != "" {
		return [][]string{{schema}}
	}
	return path
}

// qualify completes a name from the first schema on the path.
func qualify(parts []string, path [][]string) manifests.Name {
	for _, home := range path {
		if len(parts) > 0 && len(parts) < 3 && home[0] != "$user" {
			return manifests.NameOf(slices.Concat(home[:max(0, len(home)+1-len(parts))], parts)...)
		}
	}
	return manifests.NameOf(parts...)
}

func (j *job) parse() {
	if j.tree == nil && j.syntax == nil && j.unreadable == "" {
		j.tree, j.syntax = j.Parse()
	}
}

// run resolves the statement.
func (j *job) run(cat *catalog) {
	r := newResolver(cat, j)
	output := r.resolveOrRecover()
	if r.failure != nil {
		output = r.assumeTheWorst(output)
	}
	j.keepResult(r)
	if j.entry != nil {
		j.output = output
	}
}

// keepResult keeps what the resolver found, and lets go of the tree.
func (j *job) keepResult(r *resolver) {
	if r.failure != nil {
		line, column := textfile.Position(j.Text, r.failure.Offset)
		if line == 1 {
			_, start := textfile.Position(j.Lead, len(j.Lead))
			column += start - 1
		}
		j.gap = &gap{j.line + line - 1, column, r.failure.Reason}
	}
	j.reads = r.finish()
	j.tree = nil
}

// faultPrefix starts the reason for a gap that is this package's own fault.
const faultPrefix = "internal error: "

// resolveOrRecover turns a fault in this package into a gap, so that one odd statement cannot stop the gate.
func (r *resolver) resolveOrRecover() (output *relation) {
	defer func() {
		if fault := recover(); fault != nil {
			r.failure = &sqlparse.Error{Reason: fmt.Sprint(faultPrefix, fault)}
			output = nil
		}
	}()
	r.job.parse()
	r.tree = r.job.tree
	switch {
	case r.job.unreadable != "":
		r.failure = &sqlparse.Error{Reason: r.job.unreadable}
	case r.job.syntax != nil:
		r.failure = r.job.syntax
	default:
		return r.topLevel(r.tree.Root)
	}
	return nil
}
