package manifests

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/internal/words"
)

type contractFile struct {
	APIVersion string           `yaml:"apiVersion"`
	Kind       string           `yaml:"kind"`
	Schema     []contractObject `yaml:"schema"`
}

// A contractObject is a table or one of its properties, which the standard describes alike.
type contractObject struct {
	Name         string           `yaml:"name"`
	PhysicalName string           `yaml:"physicalName"`
	PhysicalType string           `yaml:"physicalType"`
	LogicalType  string           `yaml:"logicalType"`
	Required     bool             `yaml:"required"`
	PrimaryKey   bool             `yaml:"primaryKey"`
	KeyPosition  int              `yaml:"primaryKeyPosition"`
	Properties   []contractObject `yaml:"properties"`
	Items        *contractObject  `yaml:"items"`
	Options      struct {
		Format    string `yaml:"format"`
		MaxLength int    `yaml:"maxLength"`
		Timezone  *bool  `yaml:"timezone"`
	} `yaml:"logicalTypeOptions"`
}

var logicalTypes = map[string]string{"string": "text", "integer": "bigint", "number": "numeric", "boolean": "boolean",
	"date": "date", "timestamp": "timestamp", "time": "time", "object": "jsonb", "array": "jsonb"}

// ParseContract reads the tables of an Open Data Contract Standard v3 file.
// One that is listed without properties has no columns. Physical types are in the dialect d.
// The file's name is for messages.
func ParseContract(file string, data []byte, d Dialect) ([]Table, error) {
	if err := dialect.Check(d); err != nil {
		return nil, err
	}
	var c contractFile
	if err := yaml.Unmarshal([]byte(textfile.Decode(data)), &c); err != nil {
		return nil, problem.At(file, "%s", words.OneLine(err.Error())).Try("fix the YAML")
	}
	if c.Kind != "DataContract" || !strings.HasPrefix(c.APIVersion, "v3") || len(c.Schema) == 0 {
		return nil, problem.At(file, "not an Open Data Contract Standard v3 file with a schema").
			Try("it needs apiVersion: v3.x, kind: DataContract and schema")
	}
	placeOf := func(string) string { return file }
	hasProperties := func(o contractObject) bool { return len(o.Properties) > 0 }
	var tables []Table
	for _, object := range c.Schema {
		t, err := object.table(d)
		if err != nil {
			return nil, problem.At(file, "%w", err)
		}
		if err := t.validate(placeOf); err != nil && (len(t.Columns) > 0 || !slices.ContainsFunc(c.Schema, hasProperties)) {
			return nil, err
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func (o contractObject) name() string { return cmp.Or(o.PhysicalName, o.Name) }

func (o contractObject) table(d Dialect) (t Table, err error) {
	if t.Name, err = ParseName(o.name(), ""); err != nil {
		t.Name = NameOf(o.name())
	}
	if t.Columns, err = o.columns("", true, d); err != nil {
		return t, err
	}
	byKeyPosition := func(a, b contractObject) int { return a.KeyPosition - b.KeyPosition }
	for _, p := range slices.SortedStableFunc(slices.Values(o.Properties), byKeyPosition) {
		if p.PrimaryKey {
			t.PrimaryKey = append(t.PrimaryKey, p.name())
		}
	}
	return t, nil
}

// quotedText is the part of a Java date pattern that stands for itself, such as 'T'.
var quotedText = regexp.MustCompile(`'[^']*'`)

// logicalType spells it as PostgreSQL would. Before v3.1, date was also the type of times, and only its format tells.
func (o contractObject) logicalType() string {
	typ := logicalTypes[o.LogicalType]
	if typ != "date" && !strings.HasPrefix(typ, "time") {
		return typ
	}
	letters := quotedText.ReplaceAllString(o.Options.Format, "")
	hasTime := strings.ContainsAny(letters, "Hh") || letters == "date-time"
	switch {
	case typ == "date" && !hasTime:
		return typ
	case typ == "date" && strings.ContainsAny(letters, "yYud"):
		typ = "timestamp"
	case typ == "date":
		typ = "time"
	}
	zoned := strings.ContainsAny(letters, "XxZzV") || letters == "date-time" // which is RFC 3339
	if o.Options.Timezone != nil {
		zoned = *o.Options.Timezone
	}
	if zoned {
		typ += "tz"
	}
	return typ
}

// columns gives nested properties their dotted paths, unless the object is stored as one column.
func (o contractObject) columns(prefix string, required bool, d Dialect) (all []Column, err error) {
	for _, p := range o.Properties {
		if p.name() == "" {
			return nil, problem.New("a property of %s has no name", o.name()).Try("give it one")
		}
		c := Column{Name: prefix + p.name(), Type: ParseType(p.PhysicalType, d), NotNull: required && p.Required}
		if len(p.Properties) > 0 && c.Type.Family != JSON {
			inner, err := p.columns(c.Name+".", c.NotNull, d)
			if err != nil {
				return nil, err
			}
			all = append(all, inner...)
			continue
		}
		// A physical type of another system, such as "long", says less than the logical one.
		logical := p.logicalType()
		unknown := c.Type.Family == "" || c.Type.Family == Other
		if unknown && logical != "" {
			c.Type = ParseType(logical, Postgres) // whose numeric and text have no bounds
		}
		if c.Type.Family == Text && c.Type.Size == 0 && !c.Type.Array && p.Options.MaxLength > 0 {
			c.Type = ParseType(fmt.Sprintf("varchar(%d)", p.Options.MaxLength), c.Type.dialect)
		}
		if c.Type.Family == Date || c.Type.Family == Timestamp {
			c.Format = p.Options.Format
		}
		p.addFields(&c, nil)
		all = append(all, c)
	}
	return all, nil
}

// addFields gives a column the properties and items of what it holds. One that is not required may be left out at any time.
func (o contractObject) addFields(c *Column, path Path) {
	const seldom = 1e-12
	add := func(step string, inner contractObject) {
		f := Field{Path: append(slices.Clip(path), step), Type: ParseType(inner.logicalType(), Postgres)}
		if !inner.Required {
			f.Rate = seldom
		}
		c.AddField(f)
		inner.addFields(c, f.Path)
	}
	if o.Items != nil {
		add(Element, *o.Items)
	}
	for _, p := range o.Properties {
		add(p.name(), p)
	}
}
