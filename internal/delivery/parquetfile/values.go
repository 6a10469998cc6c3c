package parquetfile

import (
	"cmp"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// blockRows is the most cells of a column that are read at once.
const blockRows = 4096

// A cellReader reads a column's next n cells as text, with nil for NULL.
type cellReader func(n int) ([][]byte, error)

func newCellReader(chunk pqfile.ColumnChunkReader) cellReader {
	column := chunk.Descriptor()
	switch r := chunk.(type) {
	case *pqfile.BooleanColumnChunkReader:
		return readAsText(column, r.ReadBatch, printed)
	case *pqfile.Int32ColumnChunkReader:
		return readAsText(column, r.ReadBatch, printed)
	case *pqfile.Int64ColumnChunkReader:
		return readAsText(column, r.ReadBatch, printed)
	case *pqfile.Int96ColumnChunkReader:
		return readAsText(column, r.ReadBatch, printed)
	case *pqfile.Float32ColumnChunkReader:
		return readAsText(column, r.ReadBatch, printed)
	case *pqfile.Float64ColumnChunkReader:
		return readAsText(column, r.ReadBatch, printed)
	case *pqfile.ByteArrayColumnChunkReader:
		return readAsText(column, r.ReadBatch, copied)
	case *pqfile.FixedLenByteArrayColumnChunkReader:
		if _, isHalf := column.LogicalType().(schema.Float16LogicalType); isHalf {
			return readAsText(column, r.ReadBatch, asHalf)
		}
		return readAsText(column, r.ReadBatch, inHex)
	}
	return func(int) ([][]byte, error) {
		return nil, fmt.Errorf("column %s has an unknown physical type", column.Path())
	}
}

func printed[T any](v T) []byte { return fmt.Append(nil, v) }

// copied is never nil, since an empty string is not NULL.
func copied(v parquet.ByteArray) []byte { return append([]byte{}, v...) }

func asHalf(v parquet.FixedLenByteArray) []byte { return printed(float16.FromLEBytes(v).Float32()) }

func inHex(v parquet.FixedLenByteArray) []byte { return fmt.Appendf(nil, "%x", []byte(v)) }

// A batchReader is the ReadBatch method of a column of T.
type batchReader[T any] func(n int64, values []T, definitionLevels, repetitionLevels []int16) (rows int64, notNull int, err error)

func readAsText[T any](column *schema.Column, read batchReader[T], text func(T) []byte) cellReader {
	values := make([]T, blockRows)
	levels := make([]int16, blockRows)
	return func(n int) ([][]byte, error) {
		rows, _, err := read(int64(n), values, levels, nil)
		if err != nil || rows != int64(n) {
			return nil, cmp.Or(err, io.ErrUnexpectedEOF)
		}
		block := make([][]byte, n)
		next := 0
		for i := range block {
			if levels[i] == column.MaxDefinitionLevel() {
				block[i] = text(values[next])
				next++
			}
		}
		return block, nil
	}
}
