package dbtexport

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/feedgate/feedgate/internal/readers/dbt"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// DeclaredNear returns the sources' tables of the dbt project that a file is to be written in, and those in a manifest, if one is given.
// It leaves out what the file itself declares, which is about to be replaced.
func DeclaredNear(out, manifest string) (declared []dbt.Declared) {
	out, _ = filepath.Abs(out)
	root := filepath.Dir(out)
	for dir := root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "dbt_project.yml")); err == nil {
			declared = declaredUnder(dir)
			break
		}
	}
	declared = append(declared, dbt.DeclaredIn(manifest)...)
	return slices.DeleteFunc(declared, func(d dbt.Declared) bool {
		return d.File != "" && strings.HasSuffix(out, string(filepath.Separator)+d.File)
	})
}

func declaredUnder(root string) (declared []dbt.Declared) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		switch ending := filepath.Ext(name); {
		case err != nil:
		case e.IsDir() && name != "." && (e.Name()[0] == '.' || slices.Contains([]string{"target", "dbt_packages", "venv"}, e.Name())):
			return fs.SkipDir
		case ending == ".yml" || ending == ".yaml":
			data, _ := os.ReadFile(filepath.Join(root, name))
			declared = append(declared, declaredIn(name, data)...)
		}
		return nil
	})
	return declared
}

func declaredIn(file string, data []byte) (declared []dbt.Declared) {
	var properties struct {
		Sources []struct {
			Name, Schema string
			Tables       []struct{ Name, Identifier string }
		}
	}
	_ = yaml.Unmarshal(data, &properties) // dbt says what is wrong with its own files
	for _, s := range properties.Sources {
		schema := cmp.Or(s.Schema, s.Name)
		if templated.MatchString(schema) { // and so may be any
			schema = ""
		}
		for _, t := range s.Tables {
			table := manifests.NameOf(schema, cmp.Or(t.Identifier, t.Name))
			declared = append(declared, dbt.Declared{Source: s.Name, Name: t.Name, Table: table, File: file})
		}
	}
	return declared
}

// declaration returns the project's own declaration of a table, or of another under the name that it would get.
func (e *exporter) declaration(sourceName string, table manifests.Name) (dbt.Declared, bool) {
	i := slices.IndexFunc(e.declared, func(d dbt.Declared) bool {
		return d.Table.Matches(table) || d.Source == sourceName && strings.EqualFold(d.Name, table.Table)
	})
	if i < 0 {
		return dbt.Declared{}, false
	}
	return e.declared[i], true
}

// setAside takes out the tables that the project declares already, since dbt refuses a second declaration.
// It returns their tests as comments, to be pasted under the first.
func (e *exporter) setAside() (comments []byte, err error) {
	var out bytes.Buffer
	for _, s := range e.Sources {
		s.Tables = slices.DeleteFunc(s.Tables, func(t *table) bool {
			d, isDeclared := e.declaration(s.Name, manifests.NameOf(s.Database, s.Schema, t.Name))
			if !isDeclared || t.Columns == nil {
				return isDeclared
			}
			where := "the source " + d.Source + "." + d.Name + " in " + d.File
			e.notes = append(e.notes, "The project has "+where+" already. Its tests are in a comment, to paste there.")
			out.WriteString("\n# For " + words.Plain(where) + ":\n")
			var text []byte
			text, err = encoded(struct{ Columns []*column }{t.Columns})
			for line := range bytes.Lines(text) {
				out.WriteString("# " + string(line))
			}
			return true
		})
	}
	e.Sources = slices.DeleteFunc(e.Sources, func(s *source) bool { return len(s.Tables) == 0 })
	return out.Bytes(), err
}

func encoded[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(value)
	return out.Bytes(), err
}
