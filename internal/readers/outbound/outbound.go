// Package outbound finds readers that are declared in TOML, such as partner feeds. Start with [Source].
package outbound

import (
	"cmp"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/tomlfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Source is the files under the key outbound.
type Source struct{}

// Find takes each file as one consumer.
func (Source) Find(o source.Options, _ []lineage.Source) (found source.Found, err error) {
	files, err := o.Files("outbound", o.Outbound, ".toml")
	if err != nil {
		return found, err
	}
	for _, f := range files {
		queries, err := readFile(f, o.Dialect)
		if err != nil {
			return found, err
		}
		found.Sources = append(found.Sources, queries...)
	}
	return found, nil
}

// A declaration says what a partner feed, workbook or semantic layer reads.
// One table may stand at the top; more go under [[reads]].
type declaration struct {
	Name  string `toml:"name"`
	Owner string `toml:"owner"`
	tableRead
	Reads []tableRead `toml:"reads"`
}

type tableRead struct {
	Table    string   `toml:"table"`
	Columns  []column `toml:"columns"`
	JoinKeys []column `toml:"join_keys"`
	Filters  []column `toml:"filters"`
}

// A column is a name, or a table with one as in a feed's manifest.
type column string

func (c *column) UnmarshalTOML(value any) error {
	if table, ok := value.(map[string]any); ok {
		value = table["name"]
	}
	name, _ := value.(string)
	*c = column(name)
	if name == "" {
		return errors.New(`a column has no name; write columns = ["a", "b"]`)
	}
	return nil
}

func readFile(f glob.File, d manifests.Dialect) ([]lineage.Source, error) {
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, problem.File(f.Path, err)
	}
	file, err := tomlfile.Parse(f.Path, data)
	if err != nil {
		return nil, err
	}
	var declared declaration
	if err := file.DecodeAll(&declared); err != nil {
		return nil, err
	}
	reads := declared.Reads
	if declared.Table != "" || len(declared.Columns)+len(declared.JoinKeys)+len(declared.Filters) > 0 || len(reads) == 0 {
		reads = append(reads, declared.tableRead)
	}
	name := cmp.Or(declared.Name, strings.TrimSuffix(path.Base(f.Name), ".toml"))
	consumer := lineage.Consumer{Name: name, Kind: lineage.Outbound, Owner: declared.Owner}
	var queries []lineage.Source
	for _, read := range reads {
		table, err := manifests.ParseName(read.Table, d)
		if err != nil || len(read.Columns) == 0 {
			return nil, problem.At(file.PlaceOf(read.Table), "each read needs a table's name and its columns").
				Try(`write table = "raw.orders" and columns = ["id", "total"], or columns = ["*"]`)
		}
		queries = append(queries, lineage.Source{SQL: read.sql(table, d), File: f.Name, Line: file.LineOf(read.Table), Consumer: consumer})
	}
	return queries, nil
}

// sql says the declaration as a query, so that it is resolved like any other.
func (r tableRead) sql(table manifests.Name, d manifests.Dialect) string {
	selected := strings.Join(terms(r.Columns, "", d), ", ")
	conditions := slices.Concat([]string{"true"}, terms(r.Filters, " = 1", d), terms(r.JoinKeys, " IN (SELECT 1)", d))
	return "SELECT " + selected + " FROM " + d.QuoteName(table) + " WHERE " + strings.Join(conditions, " AND ")
}

// terms quotes each column, and puts the suffix after it.
func terms(columns []column, suffix string, d manifests.Dialect) []string {
	var all []string
	for _, c := range columns {
		if c == "*" {
			all = append(all, "*")
			continue
		}
		name, err := manifests.ParseName(string(c), d)
		if err != nil || name.Schema != "" {
			name = manifests.NameOf(string(c))
		}
		all = append(all, d.QuoteName(name)+suffix)
	}
	return all
}
