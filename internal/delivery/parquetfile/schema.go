package parquetfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/manifests"
)

// A column is a column of the delivery.
type column struct {
	name      string
	typ       manifests.Type
	kind      cells.Kind
	nested    bool             // a list, a map, or a group that is expected whole; its values are not read
	within    manifests.Column // has the fields of one that is nested
	leaf      int              // the stored column, or the first of a nested one's
	definedAt int16            // the definition level below which a nested one is NULL
}

// typeBeside gives a list of plain values as an array, if one is expected.
func (c column) typeBeside(expected manifests.Type) manifests.Type {
	fields := c.within.Fields
	hasKey := func(f manifests.Field) bool {
		return slices.ContainsFunc(f.Path, func(step string) bool { return step != manifests.Element })
	}
	if !expected.Array || len(fields) == 0 || slices.ContainsFunc(fields, hasKey) {
		return c.typ
	}
	element := fields[len(fields)-1].Type
	if element.Family == "" {
		return expected
	}
	return manifests.ParseType(element.String()+"[]", manifests.Postgres)
}

func columnsOf(s *schema.Schema, expected *manifests.Table) []column {
	var columns []column
	find := expected.Index().Find
	for leaf := range s.NumColumns() {
		stored := s.Column(leaf)
		path, nested := columnPath(s, stored.ColumnPath(), find)
		name, typ := strings.Join(path, "."), manifests.ParseType(typeName(stored), manifests.Postgres)
		isListed := len(columns) > 0 && columns[len(columns)-1].name == name
		switch {
		case !nested:
			columns = append(columns, column{name: name, typ: typ, leaf: leaf})
		case !isListed:
			whole := manifests.ParseType("jsonb", manifests.Postgres)
			columns = append(columns, column{name: name, typ: whole, nested: true, leaf: leaf, definedAt: definitionLevel(s, path)})
		}
		if below, isField := pathBelow(s, stored.ColumnPath(), len(path)); nested && isField {
			columns[len(columns)-1].within.AddField(manifests.Field{Path: below, Type: typ})
		}
	}
	return columns
}

// definitionLevel counts the nodes on a path that may be NULL. Only the last can be repeated, and then it is empty instead.
func definitionLevel(s *schema.Schema, path []string) (level int16) {
	node := schema.Node(s.Root())
	for _, name := range path {
		parent := node.(*schema.GroupNode)
		node = parent.Field(parent.FieldIndexByName(name))
		if node.RepetitionType() == parquet.Repetitions.Optional {
			level++
		}
	}
	return level
}

// pathBelow leads from a nested column, so many nodes down, to one of its leaves. What is in a map is no field.
func pathBelow(s *schema.Schema, leafPath []string, depth int) (path manifests.Path, isField bool) {
	node, wrappers := schema.Node(s.Root()), 0
	for i, name := range leafPath {
		parent := node.(*schema.GroupNode)
		node = parent.Field(parent.FieldIndexByName(name))
		if isOpaque(node) {
			return nil, false
		}
		if i >= depth && wrappers == 0 {
			path = append(path, name)
		}
		wrappers = max(wrappers-1, 0)
		if _, isList := node.LogicalType().(schema.ListLogicalType); isList {
			wrappers = listWrappers(node.(*schema.GroupNode))
		}
		if node.RepetitionType() == parquet.Repetitions.Repeated {
			path = append(path, manifests.Element)
		}
	}
	return path, true
}

// isOpaque reports whether a node is a group whose leaves are no fields of the data.
func isOpaque(node schema.Node) bool {
	switch node.LogicalType().(type) {
	case schema.MapLogicalType, schema.VariantLogicalType:
		return true
	}
	return node.Type() == schema.Group && node.FieldID() == unknownMark
}

// listWrappers counts the nodes under a list that have no name in the data: two or, from older writers, only the repeated one.
func listWrappers(list *schema.GroupNode) int {
	repeated, isGroup := list.Field(0).(*schema.GroupNode)
	if isGroup && repeated.NumFields() == 1 && repeated.Name() != "array" && !strings.HasSuffix(repeated.Name(), "_tuple") {
		return 2
	}
	return 1
}

// columnPath cuts a leaf's path at the first node that is one column with all that is under it.
func columnPath(s *schema.Schema, leafPath []string, findExpected func(string) int) (path []string, nested bool) {
	node := schema.Node(s.Root())
	for depth, name := range leafPath {
		parent := node.(*schema.GroupNode)
		node = parent.Field(parent.FieldIndexByName(name))
		path = leafPath[:depth+1]
		isGroup := len(path) < len(leafPath)
		expectedWhole := isGroup && findExpected(strings.Join(path, ".")) >= 0
		if expectedWhole || isOpaque(node) || node.RepetitionType() == parquet.Repetitions.Repeated || node.LogicalType().IsNested() {
			return path, true
		}
	}
	return leafPath, false
}

var (
	integerNames  = map[int8]string{8: "tinyint", 16: "smallint", 32: "integer", 64: "bigint"}
	physicalNames = map[parquet.Type]string{
		parquet.Types.Boolean: "boolean",
		parquet.Types.Int32:   "integer",
		parquet.Types.Int64:   "bigint",
		parquet.Types.Int96:   "timestamp",
		parquet.Types.Float:   "real",
		parquet.Types.Double:  "double precision",
	}
)

func typeName(c *schema.Column) string {
	if c.SchemaNode().FieldID() == unknownMark {
		return ""
	}
	switch t := c.LogicalType().(type) {
	case schema.Float16LogicalType:
		return "real"
	case schema.StringLogicalType, schema.EnumLogicalType:
		return "text"
	case schema.JSONLogicalType:
		return "jsonb"
	case schema.UUIDLogicalType:
		return "uuid"
	case schema.DateLogicalType:
		return "date"
	case schema.TimeLogicalType:
		return "time"
	case schema.NullLogicalType, schema.GeometryLogicalType, schema.GeographyLogicalType:
		return ""
	case schema.DecimalLogicalType:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision(), t.Scale())
	case schema.TimestampLogicalType:
		if t.IsAdjustedToUTC() {
			return "timestamptz"
		}
		return "timestamp"
	case schema.IntLogicalType:
		if t.IsSigned() {
			return integerNames[t.BitWidth()]
		}
		return integerNames[t.BitWidth()] + " unsigned"
	}
	return cmp.Or(physicalNames[c.PhysicalType()], "bytea")
}
