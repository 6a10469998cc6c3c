// Package parquetfile reads deliveries in Parquet. Start with [Format].
//
// The types come from the footer, and only the columns that a check needs are read.
package parquetfile

import (
	"bytes"
	"context"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	pqfile "github.com/apache/arrow-go/v18/parquet/file"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
)

const magic = "PAR1"

// Format is Parquet.
type Format struct{}

// Recognizes looks for Parquet's magic number.
func (Format) Recognizes(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Read counts the rows of each row group.
func (Format) Read(ctx context.Context, file format.File, counter *cells.Counter) (layout format.Layout, err error) {
	defer func() {
		if fault := recover(); fault != nil { // as the library panics on some damage
			err = file.Errorf(0, "the Parquet file is damaged: %v", fault).Try(cells.AskAgain)
		}
	}()
	properties := parquet.NewReaderProperties(nil)
	properties.BufferedStreamEnabled = true
	properties.BufferSize = 1 << 20 // as each filling may be a request to a store
	footer, err := readFooter(file.Bytes)
	var reader *pqfile.Reader
	if err == nil {
		reader, err = pqfile.NewParquetReader(file.Bytes, pqfile.WithReadProps(properties), pqfile.WithMetadata(footer))
	}
	if err != nil {
		return layout, file.Errorf(0, "the Parquet file is cut off or damaged: %w", err).Try(cells.AskAgain)
	}
	columns := columnsOf(reader.MetaData().Schema, file.Expected)
	if len(columns) > cells.MaxColumns {
		return layout, file.Errorf(0, "there are more than %d columns", cells.MaxColumns).Try("split the table")
	}
	if err := declare(counter, columns); err != nil {
		return layout, err
	}
	for group := range reader.NumRowGroups() {
		if err := countRowGroup(ctx, reader.RowGroup(group), columns, counter); err != nil {
			return layout, file.ReadError(0, err)
		}
	}
	return format.Layout{Format: "Parquet"}, nil
}

// declare gives the counter the columns and their types, and sets the kind of each.
func declare(counter *cells.Counter, columns []column) error {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	if err := counter.AddColumns(names, 0); err != nil {
		return err
	}
	for i, plan := range counter.Columns() {
		columns[i].kind = plan.Declare(columns[i].typeBeside(plan.Type))
		plan.DeclareFields(columns[i].within.Fields, strings.Contains(columns[i].name, "."))
		if columns[i].nested {
			plan.LeaveUnread()
		}
	}
	return nil
}
