package parquetfile

import (
	"cmp"
	"context"

	pqfile "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/feedgate/feedgate/internal/delivery/cells"
)

// A neededColumn is one whose values a check needs, in one row group.
type neededColumn struct {
	index int // in a row
	kind  cells.Kind
	leaf  leafReader
	block [][]byte // the cells that were read last
}

// countRowGroup reads only the columns that a check needs. The others' NULLs are counted from the footer.
func countRowGroup(ctx context.Context, group *pqfile.RowGroupReader, columns []column, counter *cells.Counter) (err error) {
	batch := counter.NewBatch()
	var needed []neededColumn
	for i, c := range columns {
		plan := counter.Columns()[i]
		nulls, counted := footerNulls(group, c.leaf)
		needsFirstNull := nulls > 0 && plan.NotNull
		switch {
		case c.nested && (c.definedAt == 0 || counted && nulls == 0):
		case c.nested: // whose leaf is NULL too in a list that is only empty
			nulls, err = nestedNulls(group, c)
			batch.AddNulls(i, nulls)
		case counted && !needsFirstNull && !plan.NeedsValues(c.kind):
			batch.AddNulls(i, nulls)
		default:
			var leaf leafReader
			leaf, err = openLeaf(group, c.leaf)
			needed = append(needed, neededColumn{index: i, kind: c.kind, leaf: leaf})
		}
		if err != nil {
			return err
		}
	}
	for left := group.NumRows(); left > 0; left -= blockRows {
		rows := int(min(left, blockRows))
		if err := readBlock(ctx, needed, rows); err != nil {
			return err
		}
		countBlock(counter, batch, needed, rows)
	}
	counter.Merge(batch)
	return nil
}

func readBlock(ctx context.Context, needed []neededColumn, rows int) error {
	for i := range needed {
		block, err := needed[i].leaf.cells(rows)
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		needed[i].block = block
	}
	return ctx.Err()
}

func countBlock(counter *cells.Counter, batch *cells.Batch, needed []neededColumn, rows int) {
	row := make([][]byte, len(counter.Columns()))
	kinds := make([]cells.Kind, len(row))
	for i := range kinds {
		kinds[i] = cells.Unread
	}
	for n := range rows {
		for _, c := range needed {
			row[c.index], kinds[c.index] = c.block[n], c.kind
			if c.block[n] == nil {
				kinds[c.index] = cells.Null
			}
		}
		rowNumber := int(counter.Rows()+batch.Rows()) + 1
		counter.Count(batch, row, kinds, rowNumber)
	}
}

func footerNulls(group *pqfile.RowGroupReader, leaf int) (n int64, ok bool) {
	chunk, err := group.MetaData().ColumnChunk(leaf)
	if err != nil {
		return 0, false
	}
	stats, err := chunk.Statistics()
	if err != nil || stats == nil || !stats.HasNullCount() {
		return 0, false
	}
	return stats.NullCount(), true
}

func nestedNulls(group *pqfile.RowGroupReader, c column) (int64, error) {
	leaf, err := openLeaf(group, c.leaf)
	if err != nil {
		return 0, err
	}
	return leaf.countBelow(c.definedAt)
}
