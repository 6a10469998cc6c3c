package readers

import (
	"cmp"
	"errors"
	"os"
	"path"
	"strings"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/tomlfile"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// An outboundFile declares what a partner feed, workbook or semantic layer reads.
// One table may stand at the top; more go under [[reads]].
type outboundFile struct {
	Name  string `toml:"name"`
	Owner string `toml:"owner"`
	outboundRead
	Reads []outboundRead `toml:"reads"`
}

type outboundRead struct {
	Table    string           `toml:"table"`
	Columns  []outboundColumn `toml:"columns"`
	JoinKeys []outboundColumn `toml:"join_keys"`
	Filters  []outboundColumn `toml:"filters"`
}

// An outboundColumn is a name, or a table with one as in a feed's manifest.
type outboundColumn string

func (c *outboundColumn) UnmarshalTOML(value any) error {
	if table, ok := value.(map[string]any); ok {
		value = table["name"]
	}
	name, _ := value.(string)
	if *c = outboundColumn(name); name == "" {
		return errors.New(`a column has no name; write columns = ["a", "b"]`)
	}
	return nil
}

func (s *Set) addOutbound() error {
	files, err := s.find("outbound", s.options.Outbound, ".toml")
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := s.addOutboundFile(f); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) addOutboundFile(f glob.File) error {
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return problem.File(f.Path, err)
	}
	file, err := tomlfile.Parse(f.Path, data)
	if err != nil {
		return err
	}
	var o outboundFile
	if err := file.DecodeAll(&o); err != nil {
		return err
	}
	if o.Table != "" || len(o.Columns) > 0 || len(o.Reads) == 0 {
		o.Reads = append(o.Reads, o.outboundRead)
	}
	consumer := lineage.Consumer{Name: cmp.Or(o.Name, strings.TrimSuffix(path.Base(f.Name), ".toml")), Kind: lineage.Outbound, Owner: o.Owner}
	for _, read := range o.Reads {
		table, err := manifests.ParseName(read.Table, s.options.Dialect)
		if err != nil || len(read.Columns) == 0 {
			return problem.At(file.PlaceOf(read.Table), "each read needs a table's name and its columns").
				Try(`write table = "raw.orders" and columns = ["id", "total"], or columns = ["*"]`)
		}
		s.Sources = append(s.Sources, lineage.Source{SQL: read.sql(table, s.options.Dialect), File: f.Name, Line: file.LineOf(read.Table), Consumer: consumer})
	}
	return nil
}

// sql says the declaration as a query, so that it is resolved like any other.
func (r outboundRead) sql(table manifests.Name, d manifests.Dialect) string {
	each := func(columns []outboundColumn, suffix string) (all []string) {
		for _, c := range columns {
			name, err := manifests.ParseName(string(c), d)
			if err != nil || name.Schema != "" {
				name = manifests.NameOf(string(c))
			}
			if c == "*" {
				all = append(all, "*")
			} else {
				all = append(all, d.QuoteName(name)+suffix)
			}
		}
		return all
	}
	conditions := append(append([]string{"true"}, each(r.Filters, " = 1")...), each(r.JoinKeys, " IN (SELECT 1)")...)
	return "SELECT " + strings.Join(each(r.Columns, ""), ", ") + " FROM " + d.QuoteName(table) + " WHERE " + strings.Join(conditions, " AND ")
}
