package lineage

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// A ModelDef is a table or a view that SQL builds, or a source that such models read.
type ModelDef struct {
	Name  string         // which pairs it with the same model in another project
	Table manifests.Name // that other models call it by; without a schema, it is in the search path's
	File  string

	// SQL is a query, or a CREATE of a view or a table from one. Any statements around it count as its logic.
	SQL string
	// Source says that something else builds it. Columns are then those that it is declared with, if they are known,
	// and SQL is that declaration.
	Source  bool
	Columns []manifests.Column
	// Known are columns that a source without Columns has had, or is said to have. They name what a model loses with its *.
	Known []string
	// Incremental says that its SQL may read its own table.
	Incremental bool
	// Unreadable says why SQL cannot be followed, as for a model in Python. DependsOn then names the models that it reads.
	Unreadable string
	DependsOn  []string

	// Its settings, in any form that is equal when they are. A change is breaking, non-breaking and metadata, in turn.
	RowSettings, StorageSettings, Description string
}

// ParseModels returns the models in a file. A bare query is a model named after the file, a CREATE from a query is one
// named after what it creates, and a CREATE TABLE with columns declares a source.
// In a dialect that it does not know, the file is one model that is unreadable.
func ParseModels(file, sql string, d manifests.Dialect) []ModelDef {
	d = dialect.OrDefault(d)
	own := ModelDef{Name: stem(file), File: file}
	own.Table, _ = manifests.ParseName(own.Name, d)
	if own.Table.Table == "" {
		own.Table = manifests.NameOf(own.Name)
	}
	if err := dialect.Check(d); err != nil {
		return own.unreadable(sql, err)
	}
	statements := script.Split(sql, dialect.Of(d))
	if len(statements) == 1 && statements[0].Class == script.Query { // as most are, and there is nothing to divide
		own.SQL = statements[0].Lead + statements[0].Text + "\n;"
		return []ModelDef{own}
	}
	var models []ModelDef
	if slices.ContainsFunc(statements, func(s script.Statement) bool { return s.Class == script.CreateTable && !s.Temporary }) {
		schema, err := manifests.ParseDDL([]manifests.Script{{File: file, SQL: sql}}, d, nil)
		if err != nil {
			return own.unreadable(sql, err)
		}
		for _, t := range schema.Tables {
			models = append(models, ModelDef{Name: t.Name.String(), Table: t.Name, File: file, Source: true, Columns: t.Columns})
		}
	}
	f := modelFile{own: own, models: models, declares: models != nil, current: -1, seen: map[int]int{}}
	for i, s := range statements {
		if a := (action{job: &job{Step: script.Step{Statement: s}}, Footprint: s.Footprint()}); !dropsToRecreate(a, statements[i+1:]) {
			f.add(a)
		}
	}
	return f.finish()
}

func (m ModelDef) unreadable(sql string, cause error) []ModelDef {
	m.SQL = sql
	m.Unreadable = cause.Error()
	return []ModelDef{m}
}

// A modelFile divides a file's statements among its models.
type modelFile struct {
	own      ModelDef // for what belongs to no other
	models   []ModelDef
	declares bool
	current  int    // the model that took the last statement, or -1
	waiting  string // for the first model

	path      [][]string
	temporary []manifests.Name
	session   string      // settings and temporary tables, which bear on every statement after them
	seen      map[int]int // how much of that each model has
}

func (f *modelFile) add(a action) {
	text := a.Lead + a.Text + "\n;"
	target := a.Target
	switch {
	case a.On != nil:
		target = a.On
	case target == nil && a.Class == script.Inert && len(a.Changes) > 0: // as for TRUNCATE
		target = a.Changes[0]
	}
	name := manifests.NameOf(target...)
	qualified := qualify(target, f.path)
	named := slices.IndexFunc(f.models, func(m ModelDef) bool {
		return a.Defines == "" && (m.Table == name || m.Table == qualified)
	})
	if a.Temporary {
		f.temporary = append(f.temporary, name)
	}
	switch {
	case a.Class == script.Setting:
		f.path = a.SearchPath(f.path)
		fallthrough
	case setting.MatchString(a.Logic), a.Temporary, named < 0 && len(a.Changes) == 1 && slices.Contains(f.temporary, name):
		f.session += text
		return
	case named >= 0 && f.models[named].Source && (a.Class == script.CreateTable || a.Class == script.Alter || a.harmless()):
		f.models[named].SQL += text
		return
	case f.declares && named < 0 && (a.harmless() || sequence.MatchString(a.Logic)):
		return
	case named >= 0:
		f.current = named
	case defines(a) && a.Class == script.Query:
		f.current = slices.IndexFunc(f.models, func(m ModelDef) bool { return m.Name == f.own.Name })
		if f.current < 0 {
			f.current = f.start(f.own)
		}
	case defines(a):
		f.current = f.start(ModelDef{Name: name.String(), Table: name, File: f.own.File})
	case f.current < 0:
		f.waiting += text
		return
	}
	f.give(f.current, text)
}

// start adds a model, and returns its position.
func (f *modelFile) start(m ModelDef) int {
	f.models = append(f.models, m)
	return len(f.models) - 1
}

func (f *modelFile) give(i int, text string) {
	f.models[i].SQL += f.session[f.seen[i]:] + f.waiting + text
	f.models[i].Source = false
	f.seen[i] = len(f.session)
	f.waiting = ""
}

// finish finds a home for statements that no model has taken.
func (f *modelFile) finish() []ModelDef {
	if f.waiting == "" && (f.models != nil || f.session == "") {
		return f.models
	}
	i := slices.IndexFunc(f.models, func(m ModelDef) bool { return m.Table.Table == f.own.Table.Table })
	if i < 0 {
		i = f.start(f.own)
	}
	f.give(i, "")
	return f.models
}

// dropsToRecreate reports whether a statement only drops what later ones create, and could not create if it were still there.
func dropsToRecreate(a action, later []script.Statement) bool {
	dropped := a.Changes
	if dropped == nil {
		dropped = [][]string{a.Target}
	}
	isDrop := a.Class == script.Alter && strings.HasPrefix(a.Logic, "drop ")
	return isDrop && !slices.ContainsFunc(dropped, func(name []string) bool {
		i := slices.IndexFunc(later, func(s script.Statement) bool {
			return s.Class != script.Alter && manifests.NameOf(s.Target...).Matches(manifests.NameOf(name...))
		})
		if i < 0 {
			return true
		}
		next := later[i].Plain()
		return !strings.HasPrefix(next, "create ") || strings.Contains(next, " if not exists ")
	})
}

// defines reports whether a statement gives a model its columns and rows.
func defines(a action) bool {
	creates := (a.Class == script.View || a.Class == script.Build) && strings.HasPrefix(a.Logic, "create ")
	selects := a.Class == script.Query && !runsCode.MatchString(a.Logic) && !setting.MatchString(a.Logic)
	return selects || creates && !a.Temporary && len(a.Target) > 0
}
