// Package store is where the bytes of a delivery come from. It gives them no meaning.
//
// Start with [For], which picks a [Store] by the scheme of a location.
package store

import (
	"context"
	"io"
	"strings"
)

// A Store holds files. Its errors name the location, and give a next step.
type Store interface {
	// List returns the locations of the files that a name, a folder or a glob stands for, in order.
	// A relative pattern is taken from dir. To match nothing is an error.
	List(ctx context.Context, dir, pattern string) ([]string, error)
	Size(ctx context.Context, location string) (int64, error)
	Open(ctx context.Context, location string) (File, error)
}

// A File is read once from its start to its end. Formats such as Parquet then read ranges of it.
type File interface {
	io.ReadCloser
	io.ReaderAt
}

const noScheme = ""

// stores has a line for each URL scheme.
var stores = map[string]Store{
	noScheme: local{},
}

// For returns the store of a location or a pattern. What starts with no known scheme is a local path, which may hold "://".
func For(location string) Store {
	scheme, _, isURL := strings.Cut(location, "://")
	if s, known := stores[scheme]; known && isURL {
		return s
	}
	return stores[noScheme]
}
