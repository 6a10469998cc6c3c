package delivery

import (
	"context"
	"io"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/store"
)

// A fileReader reads the files of one delivery, in turn.
type fileReader struct {
	options  Options
	seenKeys *cells.KeySet
	copyTo   io.Writer // is given each byte as it is stored
}

func (r fileReader) read(ctx context.Context, location string, origin cells.Origin) (*Delivery, error) {
	stored, err := store.For(location).Open(ctx, location)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	in, err := unpack(stored, r.copyTo)
	if err != nil {
		return nil, origin.ReadError(0, err)
	}
	defer in.close()

	file := format.File{Origin: origin, Pinned: r.options.FileOptions, Expected: r.options.Table}
	if binary := formatOf(binaryContent, in.head()); binary != nil {
		file.Unit = "row"
		file.Bytes, err = in.ranges()
		if err != nil {
			return nil, origin.ReadError(0, err)
		}
		return r.count(ctx, binary, file)
	}

	file.Unit = "line"
	file.Text, err = openText(in.stream, origin, r.options.Encoding)
	if err != nil {
		return nil, err
	}
	text := formatOf(textContent, file.Text.Head)
	if text == nil {
		return nil, origin.Errorf(1, "the file is in no known format").Try("docs/files.md lists the formats")
	}
	return r.count(ctx, text, file)
}

func (r fileReader) count(ctx context.Context, f format.Format, file format.File) (*Delivery, error) {
	counter := cells.NewCounter(file.Origin, r.options.forCells(), r.seenKeys)
	layout, err := f.Read(ctx, file, counter)
	if err != nil {
		return nil, err
	}
	result, err := counter.Result(layout.Separator)
	if err != nil {
		return nil, err
	}
	return &Delivery{Result: *result, Layout: layout}, nil
}
