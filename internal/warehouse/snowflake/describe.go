package snowflake

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func describe(s warehouse.Session, table manifests.Name) ([]warehouse.Record, error) {
	return s.Records("DESCRIBE TABLE " + s.Dialect.QuoteName(table))
}

func isStructured(c manifests.Column) bool {
	return slices.Contains([]string{"array", "object", "map", "vector"}, c.Type.String())
}

func hasFraction(c manifests.Column) bool {
	return c.Type.Family == manifests.Time || c.Type.Family == manifests.Timestamp
}

// addDetails gives the wanted tables what INFORMATION_SCHEMA leaves out. That takes a statement for each, so where a whole
// schema is wanted, it is only the parameters of structured types.
func addDetails(s warehouse.Session, c warehouse.Catalog, wanted []manifests.Name) error {
	for _, t := range c.Tables {
		isNamed := slices.ContainsFunc(wanted, func(n manifests.Name) bool { return n.Table != "" && n.Matches(t.Name) })
		inWholeSchema := slices.Contains(wanted, manifests.Name{Database: t.Name.Database, Schema: t.Name.Schema})
		if !isNamed && (!inWholeSchema || !slices.ContainsFunc(t.Columns, isStructured)) {
			continue
		}
		described, err := describe(s, t.Name)
		if err != nil && !isClosed(err) { // it may have gone since it was listed
			return err
		}
		for _, r := range described {
			if i := slices.IndexFunc(t.Columns, func(c manifests.Column) bool { return c.Name == r.Get("name") }); i >= 0 {
				detail(&t.Columns[i], r, isNamed)
			}
		}
	}
	return nil
}

func detail(c *manifests.Column, described warehouse.Record, inFull bool) {
	if isStructured(*c) || inFull && hasFraction(*c) {
		c.Type = manifests.ParseType(described.Get("type"), manifests.Snowflake)
	}
	if inFull && strings.HasPrefix(described.Get("kind"), "VIRTUAL") {
		c.Generated = described.Get("expression")
	}
}

// kindOf is what ALTER calls a table, such as ICEBERG TABLE.
func kindOf(s warehouse.Session, table manifests.Name) (string, error) {
	r, err := s.One("SELECT TABLE_TYPE, IS_DYNAMIC, IS_ICEBERG FROM " + informationSchema(table.Database, "TABLES") +
		" WHERE TABLE_SCHEMA = " + literal(table.Schema) + " AND TABLE_NAME = " + literal(table.Table))
	switch {
	case r == nil:
	case strings.HasSuffix(r[0], "VIEW"):
		return r[0], nil
	case r[1] == "YES":
		return dynamicTable, nil
	case r[2] == "YES":
		return icebergTable, nil
	}
	return plainTable, err
}

const (
	plainTable   = "TABLE"
	icebergTable = "ICEBERG TABLE"
	dynamicTable = "DYNAMIC TABLE"
)
