// Package delivery reads deliveries that arrive as files: CSV and TSV, JSON Lines and arrays, Parquet and Excel.
//
// Start with [Read]. It reads every row, and tests each value against the type that is expected
// rather than guessing one. A file that is damaged, or is not the delivery at all, is an error:
// it is never reported as a table that has lost its columns.
//
// A store gives the bytes, a format turns them into rows, and package cells counts and types those.
package delivery

import (
	"cmp"
	"context"
	"io"
	"math"
	"path"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// Options say what is expected of a delivery.
type Options struct {
	config.FileOptions
	Table     *manifests.Table          // nil if nothing is known; then types are inferred
	Accepted  map[string]manifests.Type // types that earlier files had in place of the table's
	Renames   map[string]string         // the file's name for a column, and the table's
	Formats   map[string]string         // of the last accepted file
	Dialect   manifests.Dialect         // of the types that are inferred
	Request   rows.Request
	AllValues bool   // gather the values of every column, not only those requested
	Name      string // shown in place of a lone file's path

	ByPosition bool // the load ignores headers, so the parts must agree on the order of their columns
	NeedsSums  bool // read all of each file for its sum, even where ranges of it would do

	// Progress, if set, returns a writer that is given each byte as it is read.
	Progress func(size int64) io.WriteCloser
}

func (o Options) forCells() cells.Options {
	return cells.Options{
		Table:     o.Table,
		Accepted:  o.Accepted,
		Renames:   o.Renames,
		Formats:   o.Formats,
		Dialect:   o.Dialect,
		Nulls:     o.Nulls,
		Request:   o.Request,
		AllValues: o.AllValues,
	}
}

// A Delivery is what the files held.
type Delivery struct {
	cells.Result
	Layout Layout   // of the first file
	Sums   []string // of each file's contents; empty for one of which only ranges were read
}

// Habits are ways of writing cells that a loader may not expect.
type Habits = cells.Habits

// A Layout is how a file is laid out.
type Layout = format.Layout

// Read reads files as the parts of one delivery. One that is no longer as its entry says is an error.
func Read(ctx context.Context, stores *store.Stores, files []store.Entry, o Options) (*Delivery, error) {
	digest := store.NewDigest()
	reader := fileReader{options: o, stores: stores, seenKeys: &cells.KeySet{}, copyTo: io.Discard}
	defer reader.seenKeys.Close()
	if len(files) > 1 {
		reader.copyTo = digest
	}
	if o.Progress != nil {
		progress := o.Progress(totalSize(files))
		defer progress.Close()
		reader.copyTo = io.MultiWriter(reader.copyTo, progress)
	}
	var whole *Delivery
	for _, file := range files {
		origin := cells.Origin{Name: file.Location}
		if len(files) > 1 {
			origin.Prefix = path.Base(file.Location) + " "
		} else if o.Name != "" {
			origin.Name = o.Name
		}
		part, err := reader.readUnchanged(ctx, file, origin)
		if err != nil {
			return nil, err
		}
		if part.Sums[0] == "" {
			_, _ = digest.WriteString(file.Version)
		}
		if whole == nil {
			whole = part
		} else if err := whole.add(part, origin, o); err != nil {
			return nil, err
		}
	}
	whole.Profile.Digest = digest.String()
	if len(files) == 1 {
		whole.Profile.Digest = cmp.Or(whole.Sums[0], digest.String())
	}
	whole.Profile.Empty = whole.Profile.Rows == 0
	return whole, nil
}

func totalSize(files []store.Entry) (total int64) {
	for _, file := range files {
		total += file.Size
	}
	return total
}

// ReadText returns all of a file that holds text, such as DDL, with any compression undone.
func ReadText(ctx context.Context, stores *store.Stores, file store.Entry) ([]byte, error) {
	return ReadHead(ctx, stores, file, math.MaxInt64)
}

// ReadHead is [ReadText] for no more than so many bytes.
func ReadHead(ctx context.Context, stores *store.Stores, file store.Entry, size int64) ([]byte, error) {
	stored, err := stores.Open(ctx, file.Location)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	in := newUnpacked(file, stored, io.Discard)
	defer in.close()
	var data []byte
	if err = in.unpack(); err == nil {
		data, err = io.ReadAll(io.LimitReader(in.stream, size))
	}
	if err != nil {
		return nil, cmp.Or(stored.Err(), cells.Origin{Name: file.Location}.ReadError(0, err))
	}
	return data, nil
}
