package delivery

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/feedgate/feedgate/manifests"
)

// A leaf is a column of a Parquet file.
type leaf struct {
	index int // of the stored column, or -1 for a list, a map, or a group that is expected whole
	typ   manifests.Type
	kind  kind
}

func (p *part) readParquet(f *os.File) (d *Delivery, err error) {
	defer p.recoverFrom("Parquet file", &err)
	properties := parquet.NewReaderProperties(nil)
	properties.BufferedStreamEnabled = true
	reader, err := file.NewParquetReader(f, file.WithReadProps(properties))
	if err != nil {
		return nil, p.fail(0, askAgain, "the Parquet file is cut off or damaged: %w", err)
	}
	table, leaves := p.parquetColumns(reader.MetaData().Schema)
	if len(leaves) > maxColumns {
		return nil, p.fail(0, "split the table", "there are more than %d columns", maxColumns)
	}
	if err := p.planAll(table, 0); err != nil {
		return nil, err
	}
	p.layout.Format = "Parquet"
	for i, c := range p.columns {
		leaves[i].settle(c)
	}
	for group := range reader.NumRowGroups() {
		if err := p.readRowGroup(reader.RowGroup(group), leaves); err != nil {
			return nil, p.readError(0, err)
		}
	}
	return p.conclude()
}

func (p *part) parquetColumns(s *schema.Schema) (table manifests.Table, leaves []leaf) {
	for i := range s.NumColumns() {
		column := s.Column(i)
		path, l := []string(column.ColumnPath()), leaf{index: i, typ: manifests.ParseType(parquetType(column), manifests.Postgres)}
		node := schema.Node(s.Root())
		for depth, name := range path {
			parent := node.(*schema.GroupNode)
			node = parent.Field(parent.FieldIndexByName(name))
			whole := depth < len(path)-1 && p.Table != nil && p.Table.Find(strings.Join(path[:depth+1], ".")) >= 0
			if whole || node.RepetitionType() == parquet.Repetitions.Repeated || node.LogicalType().IsNested() {
				path, l = path[:depth+1], leaf{index: -1, typ: manifests.ParseType("jsonb", manifests.Postgres)}
				break
			}
		}
		if name, n := strings.Join(path, "."), len(leaves); l.index >= 0 || n == 0 || table.Columns[n-1].Name != name {
			table.Columns, leaves = append(table.Columns, manifests.Column{Name: name}), append(leaves, l)
		}
	}
	return table, leaves
}

func parquetType(c *schema.Column) string {
	switch t := c.LogicalType().(type) {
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
	case schema.NullLogicalType:
		return ""
	case schema.DecimalLogicalType:
		return fmt.Sprintf("numeric(%d,%d)", t.Precision(), t.Scale())
	case schema.TimestampLogicalType:
		return map[bool]string{true: "timestamptz", false: "timestamp"}[t.IsAdjustedToUTC()]
	case schema.IntLogicalType:
		name := map[int8]string{8: "tinyint", 16: "smallint", 32: "integer", 64: "bigint"}[t.BitWidth()]
		return name + map[bool]string{false: " unsigned"}[t.IsSigned()]
	}
	return cmp.Or(map[parquet.Type]string{
		parquet.Types.Boolean: "boolean", parquet.Types.Int32: "integer", parquet.Types.Int64: "bigint",
		parquet.Types.Int96: "timestamp", parquet.Types.Float: "real", parquet.Types.Double: "double precision",
	}[c.PhysicalType()], "bytea")
}

// settle compares the footer's type with the expected one. Only a string's values need testing, as it has no length.
func (l *leaf) settle(c *plan) {
	l.kind = vouched
	want, have := c.Type, l.typ
	switch change := manifests.Compare(want, have); {
	case have.Family == manifests.Text && slices.Contains([]manifests.Family{manifests.Text, manifests.UUID, manifests.Enum, manifests.JSON, manifests.Other}, want.Family):
		l.kind = quotedText
		return
	case want.Family == "":
		c.Type = have
	case change == "", change == manifests.Narrowed, have.Family == manifests.JSON && (want.Array || want.Family == manifests.JSON),
		have.Family == want.Family && have.Zoned == want.Zoned && (have.Family == manifests.Timestamp || have.Family == manifests.Time || have.Family == manifests.Binary):
	default:
		c.Type = have
	}
	c.test = asAnything
}

const parquetBatch = 4096

// readRowGroup reads only the columns that a check needs. The others' NULLs are counted from the footer.
func (p *part) readRowGroup(group *file.RowGroupReader, leaves []leaf) error {
	b := p.newBatch()
	readers, nulls := make([]func(n int) ([][]byte, error), len(leaves)), make([]int64, len(leaves))
	for i, l := range leaves {
		c := p.columns[i]
		needed := c.test != asAnything || c.known != nil && l.kind == quotedText || len(c.known) > 0 || c.allValues || slices.Contains(p.key, i)
		if l.index < 0 {
			continue
		}
		var counted bool
		if nulls[i], counted = footerNulls(group, l.index); counted && !needed && (nulls[i] == 0 || !c.NotNull) {
			continue
		}
		column, err := group.Column(l.index)
		if err != nil {
			return err
		}
		readers[i], nulls[i] = cellReader(column), 0
	}
	columns, cells, kinds := make([][][]byte, len(leaves)), make([][]byte, len(leaves)), make([]kind, len(leaves))
	for left := group.NumRows(); left > 0; left -= parquetBatch {
		n := int(min(left, parquetBatch))
		for i, read := range readers {
			var err error
			if read != nil {
				columns[i], err = read(n)
			}
			if err = cmp.Or(err, p.ctx.Err()); err != nil {
				return err
			}
		}
		for row := range n {
			for i, l := range leaves {
				if cells[i], kinds[i] = nil, unread; readers[i] != nil {
					if cells[i], kinds[i] = columns[i][row], l.kind; cells[i] == nil {
						kinds[i] = null
					}
				}
			}
			p.countRow(&b, cells, kinds, int(p.total.rows+b.rows)+1)
		}
	}
	for i, n := range nulls {
		b.columns[i].nulls.count += n
	}
	p.takeIn(&b)
	return nil
}

func footerNulls(group *file.RowGroupReader, index int) (n int64, ok bool) {
	chunk, err := group.MetaData().ColumnChunk(index)
	if err != nil {
		return 0, false
	}
	stats, err := chunk.Statistics()
	if err != nil || stats == nil || !stats.HasNullCount() {
		return 0, false
	}
	return stats.NullCount(), true
}

// cellReader returns a function that reads the next n cells as text, with nil for NULL.
func cellReader(column file.ColumnChunkReader) func(n int) ([][]byte, error) {
	d := column.Descriptor()
	switch r := column.(type) {
	case *file.BooleanColumnChunkReader:
		return batches(d, r.ReadBatch, printed)
	case *file.Int32ColumnChunkReader:
		return batches(d, r.ReadBatch, printed)
	case *file.Int64ColumnChunkReader:
		return batches(d, r.ReadBatch, printed)
	case *file.Int96ColumnChunkReader:
		return batches(d, r.ReadBatch, printed)
	case *file.Float32ColumnChunkReader:
		return batches(d, r.ReadBatch, printed)
	case *file.Float64ColumnChunkReader:
		return batches(d, r.ReadBatch, printed)
	case *file.ByteArrayColumnChunkReader:
		return batches(d, r.ReadBatch, func(v parquet.ByteArray) []byte { return append([]byte{}, v...) })
	default:
		return batches(d, column.(*file.FixedLenByteArrayColumnChunkReader).ReadBatch, func(v parquet.FixedLenByteArray) []byte { return fmt.Appendf(nil, "%x", []byte(v)) })
	}
}

func printed[T any](v T) []byte { return fmt.Append(nil, v) }

func batches[T any](d *schema.Column, read func(int64, []T, []int16, []int16) (int64, int, error), text func(T) []byte) func(int) ([][]byte, error) {
	values, levels := make([]T, parquetBatch), make([]int16, parquetBatch)
	return func(n int) ([][]byte, error) {
		total, _, err := read(int64(n), values, levels, nil)
		if err != nil || total != int64(n) {
			return nil, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		cells, next := make([][]byte, n), 0
		for i := range cells {
			if levels[i] == d.MaxDefinitionLevel() {
				cells[i] = text(values[next])
				next++
			}
		}
		return cells, nil
	}
}
