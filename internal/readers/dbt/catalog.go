package dbt

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

type catalog struct {
	Nodes   map[string]catalogTable `json:"nodes"`
	Sources map[string]catalogTable `json:"sources"`
}

type catalogTable struct {
	Metadata struct{ Database, Schema, Name string } `json:"metadata"`
	Columns  map[string]catalogColumn                `json:"columns"`
}

type catalogColumn struct {
	Name, Type string
	Index      int
}

// readCatalog returns no tables if there is no such file, since only dbt docs generate writes one.
func readCatalog(path string, d manifests.Dialect) ([]manifests.Table, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	c, err := readJSON[catalog](path)
	return slices.Concat(tablesOf(c.Sources, d), tablesOf(c.Nodes, d)), err
}

func tablesOf(entries map[string]catalogTable, d manifests.Dialect) []manifests.Table {
	byIndex := func(a, b catalogColumn) int { return cmp.Or(a.Index-b.Index, strings.Compare(a.Name, b.Name)) }
	var tables []manifests.Table
	for _, id := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[id]
		name := manifests.NameOf(entry.Metadata.Database, entry.Metadata.Schema, entry.Metadata.Name)
		t := manifests.Table{Name: inEngine(name, d), Dialect: d}
		for _, c := range slices.SortedFunc(maps.Values(entry.Columns), byIndex) {
			t.Columns = append(t.Columns, manifests.Column{Name: c.Name, Type: manifests.ParseType(c.Type, d)})
		}
		tables = append(tables, t)
	}
	return tables
}
