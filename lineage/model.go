package lineage

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sqlparse"
	"github.com/feedgate/feedgate/manifests"
)

// A ModelDef is a table or a view that SQL builds, or a source that such models read.
type ModelDef struct {
	Name  string         // which pairs it with the same model in another project
	Table manifests.Name // that other models call it by; without a schema, it is in the search path's
	File  string

	// SQL is a query, or a CREATE of a view or a table from one. Any statements around it count as its logic.
	SQL string
	// Source says that something else builds it. Columns are then those that it is declared with, if they are known.
	Source  bool
	Columns []manifests.Column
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
func ParseModels(file, sql string, d manifests.Dialect) []ModelDef {
	d = cmp.Or(d, manifests.Postgres)
	base := path.Base(strings.ReplaceAll(file, `\`, "/"))
	own := ModelDef{Name: strings.TrimSuffix(base, path.Ext(base)), File: file}
	if own.Table, _ = manifests.ParseName(own.Name, d); own.Table.Table == "" {
		own.Table = manifests.NameOf(own.Name)
	}
	statements := sqlparse.Split(sql, sqlparse.Dialect(d))
	var models []ModelDef
	if slices.ContainsFunc(statements, func(s sqlparse.Statement) bool { return s.Class == sqlparse.CreateTable && !s.Temporary }) {
		schema, err := manifests.ParseDDL([]manifests.Script{{File: file, SQL: sql}}, d, nil)
		if err != nil {
			own.SQL, own.Unreadable = sql, err.Error()
			return []ModelDef{own}
		}
		for _, t := range schema.Tables {
			models = append(models, ModelDef{Name: t.Name.String(), Table: t.Name, File: file, Source: true, Columns: t.Columns})
		}
	}
	declares, current, settings, waiting := models != nil, -1, "", ""
	for _, s := range statements {
		text, name := s.Lead+s.Text+"\n;", manifests.NameOf(s.Target...)
		filled := slices.IndexFunc(models, func(m ModelDef) bool { return m.Table == name })
		switch {
		case s.Class == sqlparse.Setting:
			settings += text
			continue
		case declares && !s.Temporary && (s.Class == sqlparse.CreateTable || s.Class == sqlparse.Alter || s.Class == sqlparse.Inert), isDrop(s):
			continue
		case filled >= 0:
			current = filled
		case defines(s):
			m := ModelDef{Name: name.String(), Table: name, File: file}
			if s.Class == sqlparse.Query {
				if m = own; current >= 0 && models[current].Name == own.Name { // a further query of the same file
					break
				}
			}
			current, models = len(models), append(models, m)
			models[current].SQL = settings
		}
		if waiting += text; current >= 0 {
			models[current].SQL, models[current].Source, waiting = models[current].SQL+waiting, false, ""
		}
	}
	if waiting != "" {
		own.SQL = settings + waiting
		models = append(models, own)
	}
	return models
}

func isDrop(s sqlparse.Statement) bool {
	return s.Class == sqlparse.Alter && strings.EqualFold(s.Text[:min(4, len(s.Text))], "drop")
}

// defines reports whether a statement gives a model its columns and rows.
func defines(s sqlparse.Statement) bool {
	creates := (s.Class == sqlparse.View || s.Class == sqlparse.Build) && strings.EqualFold(s.Text[:min(6, len(s.Text))], "create")
	return s.Class == sqlparse.Query || creates && !s.Temporary && len(s.Target) > 0
}
