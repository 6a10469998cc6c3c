package parquetfile

import (
	"cmp"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/parquet/schema"

	pqfile "github.com/apache/arrow-go/v18/parquet/file"
)

// blockRows is the most cells of a column that are read at once.
const blockRows = 4096

// A leafReader reads one stored column of a row group.
type leafReader interface {
	// cells returns the next n as text, with nil for NULL.
	cells(n int) ([][]byte, error)
	// countBelow reads to the end, and counts the entries whose definition level is below a level.
	countBelow(level int16) (int64, error)
}

func openLeaf(group *pqfile.RowGroupReader, leaf int) (leafReader, error) {
	chunk, err := group.Column(leaf)
	if err != nil {
		return nil, err
	}
	column := chunk.Descriptor()
	switch r := chunk.(type) {
	case *pqfile.BooleanColumnChunkReader:
		return newLeaf(column, r.ReadBatch, printed), nil
	case *pqfile.Int32ColumnChunkReader:
		return newLeaf(column, r.ReadBatch, integerText[int32, uint32](column.LogicalType())), nil
	case *pqfile.Int64ColumnChunkReader:
		return newLeaf(column, r.ReadBatch, integerText[int64, uint64](column.LogicalType())), nil
	case *pqfile.Int96ColumnChunkReader:
		return newLeaf(column, r.ReadBatch, printed), nil
	case *pqfile.Float32ColumnChunkReader:
		return newLeaf(column, r.ReadBatch, printed), nil
	case *pqfile.Float64ColumnChunkReader:
		return newLeaf(column, r.ReadBatch, printed), nil
	case *pqfile.ByteArrayColumnChunkReader:
		return newLeaf(column, r.ReadBatch, bytesText(column.LogicalType(), copied)), nil
	case *pqfile.FixedLenByteArrayColumnChunkReader:
		return newLeaf(column, r.ReadBatch, bytesText(column.LogicalType(), inHex)), nil
	}
	return nil, fmt.Errorf("column %s has an unknown physical type", column.Path())
}

// A batchReader is the ReadBatch method of a column of T.
type batchReader[T any] func(n int64, values []T, definitionLevels, repetitionLevels []int16) (rows int64, notNull int, err error)

type typedLeaf[T any] struct {
	column *schema.Column
	read   batchReader[T]
	text   func(T) []byte
	values []T
	levels []int16
}

func newLeaf[T any](column *schema.Column, read batchReader[T], text func(T) []byte) leafReader {
	return typedLeaf[T]{column, read, text, make([]T, blockRows), make([]int16, blockRows)}
}

func (l typedLeaf[T]) cells(n int) ([][]byte, error) {
	rows, _, err := l.read(int64(n), l.values, l.levels, nil)
	if err != nil || rows != int64(n) {
		return nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	block := make([][]byte, n)
	next := 0
	for i := range block {
		if l.levels[i] == l.column.MaxDefinitionLevel() {
			block[i] = l.text(l.values[next])
			next++
		}
	}
	return block, nil
}

func (l typedLeaf[T]) countBelow(level int16) (count int64, err error) {
	repetitions := make([]int16, blockRows)
	for {
		n, _, err := l.read(blockRows, l.values, l.levels, repetitions)
		if err != nil || n == 0 {
			return count, err
		}
		for _, defined := range l.levels[:n] {
			if defined < level {
				count++
			}
		}
	}
}
