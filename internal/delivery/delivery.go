// Package delivery reads deliveries that arrive as files: CSV and TSV, JSON Lines and arrays, Parquet and Excel.
//
// Start with [Read]. It reads every row, and tests each value against the type that is expected
// rather than guessing one. A file that is damaged, or is not the delivery at all, is an error:
// it is never reported as a table that has lost its columns.
//
// A store gives the bytes, a format turns them into rows, and package cells counts and types those.
package delivery

import (
	"context"
	"encoding/hex"
	"io"
	"path/filepath"

	"github.com/zeebo/xxh3"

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
	Layout Layout // of the first file
}

// A Column is what only a file can say about a column.
type Column = cells.Column

// A Layout is how a file is laid out.
type Layout = format.Layout

// Find returns the locations of the files that a feed's source stands for, in order. A relative one is taken from dir.
func Find(ctx context.Context, dir, pattern string) ([]string, error) {
	return store.For(pattern).List(ctx, dir, pattern)
}

// Read reads files as the parts of one delivery.
func Read(ctx context.Context, locations []string, o Options) (*Delivery, error) {
	digest := xxh3.New()
	reader := fileReader{options: o, seenKeys: &cells.KeySet{}, copyTo: digest}
	if o.Progress != nil {
		progress := o.Progress(totalSize(ctx, locations))
		defer progress.Close()
		reader.copyTo = io.MultiWriter(digest, progress)
	}
	var whole *Delivery
	for _, location := range locations {
		origin := cells.Origin{Name: location}
		if len(locations) > 1 {
			origin.Prefix = filepath.Base(location) + " "
		} else if o.Name != "" {
			origin.Name = o.Name
		}
		part, err := reader.read(ctx, location, origin)
		if err != nil {
			return nil, err
		}
		if whole == nil {
			whole = part
		} else {
			whole.Merge(&part.Result, o.Table)
		}
	}
	sum := digest.Sum128().Bytes()
	whole.Profile.Digest = hex.EncodeToString(sum[:])
	whole.Profile.Empty = whole.Profile.Rows == 0
	return whole, nil
}

// totalSize leaves out a file that cannot be reached, since reading it will say why.
func totalSize(ctx context.Context, locations []string) (total int64) {
	for _, location := range locations {
		if size, err := store.For(location).Size(ctx, location); err == nil {
			total += size
		}
	}
	return total
}
