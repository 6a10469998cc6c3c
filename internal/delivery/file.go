package delivery

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/problem"
)

// A fileReader reads the files of one delivery, in turn.
type fileReader struct {
	options  Options
	stores   *store.Stores
	seenKeys *cells.KeySet
	copyTo   io.Writer // is given each byte as it is stored
}

// ChangedError is for a file that is not the one that was checked.
func ChangedError(location string) error {
	return problem.At(location, "the file changed while it was being checked, so it may still be arriving").
		Try("run again; to wait for such a file, give the feed a settle or a marker")
}

// readUnchanged puts a change before any other fault, since a file that is half written looks damaged.
func (r fileReader) readUnchanged(ctx context.Context, file store.Entry, origin cells.Origin) (*Delivery, error) {
	d, readErr := r.read(ctx, file, origin)
	sum := ""
	if readErr == nil {
		sum = d.Sums[0]
	}
	if errors.Is(readErr, store.ErrSilent) {
		return nil, readErr
	}
	unchanged, err := r.stores.IsUnchanged(ctx, file, sum)
	if err == nil && !unchanged {
		return nil, ChangedError(file.Location)
	}
	return d, cmp.Or(readErr, err)
}

func (r fileReader) read(ctx context.Context, entry store.Entry, origin cells.Origin) (*Delivery, error) {
	stored, err := r.stores.Open(ctx, entry.Location)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	sum := store.NewDigest()
	in := newUnpacked(entry, stored, io.MultiWriter(sum, r.copyTo))
	defer in.close()
	file := format.File{Origin: origin, Pinned: r.options.FileOptions, Expected: r.options.Table}
	byRanges := store.IsRemote(entry.Location) && !r.options.NeedsSums && in.takeRanges()
	d, err := r.readFormat(ctx, in, file)
	switch {
	case stored.Err() != nil || err != nil:
		return nil, cmp.Or(stored.Err(), err)
	case byRanges:
		d.Sums = []string{""}
	case entry.Version != "" && in.raw.count != entry.Size:
		return nil, origin.Errorf(0, "the store gave %d bytes of %d", in.raw.count, entry.Size).Try("run again")
	default:
		d.Sums = []string{sum.String()}
	}
	return d, nil
}

func (r fileReader) readFormat(ctx context.Context, in *unpacked, file format.File) (_ *Delivery, err error) {
	if err := in.unpack(); err != nil {
		return nil, file.ReadError(0, err)
	}
	file.InnerName = in.name
	if binary := formatOf(binaryContent, in.head()); binary != nil {
		file.Unit = "row"
		if file.Bytes, err = in.ranges(); err != nil {
			return nil, file.ReadError(0, err)
		}
		return r.count(ctx, binary, file)
	}
	file.Unit = "line"
	if file.Text, err = openText(in.stream, file.Origin, r.options.FileOptions); err != nil {
		return nil, err
	}
	return r.count(ctx, formatOf(textContent, file.Text.Head), file)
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
