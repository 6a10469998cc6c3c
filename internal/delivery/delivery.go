// Package delivery reads deliveries that arrive as files: CSV and TSV, JSON Lines and arrays, Parquet and Excel.
//
// Start with [Read]. It reads every row, and tests each value against the type that is expected
// rather than guessing one. A file that is damaged, or is not the delivery at all, is an error:
// it is never reported as a table that has lost its columns.
package delivery

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// The limits, each far above real use.
const (
	maxColumns   = 10_000
	maxRecord    = 16 << 20 // bytes in one row
	maxNesting   = 64
	maxExpansion = 250 // times its compressed size, once a file is past freeExpanded
	freeExpanded = 128 << 20
)

// Options say what is expected of a delivery.
type Options struct {
	config.FileOptions
	Table     *manifests.Table          // nil if nothing is known; then types are inferred
	Accepted  map[string]manifests.Type // types that earlier files had in place of the table's
	Formats   map[string]string         // of the last accepted file
	Dialect   manifests.Dialect         // of the types that are inferred
	Request   rows.Request
	AllValues bool   // gather the values of every column, not only those requested
	Name      string // shown in place of a lone file's path

	// Progress, if set, returns a writer that is given each byte as it is read.
	Progress func(size int64) io.WriteCloser
}

// A Delivery is what the files held. Columns that the expected table has are spelled as it spells them.
type Delivery struct {
	Table   manifests.Table
	Profile rows.Profile
	Columns map[string]*Column
	Layout  Layout
	Notes   []string
}

// A Column is what only a file can say about a column.
type Column struct {
	Misfits  rows.Tally            // the values that the expected type does not hold
	Format   string                // how its dates or numbers are spelled
	Previous string                // how they were spelled, if that was otherwise
	Keys     map[string]rows.Tally // every value, if it has a parent
}

// Read reads files as the parts of one delivery.
func Read(ctx context.Context, paths []string, o Options) (*Delivery, error) {
	var whole *Delivery
	digest, keys := xxh3.New(), &keySet{}
	var progress io.WriteCloser
	if o.Progress != nil {
		progress = o.Progress(totalSize(paths))
		defer progress.Close()
	}
	for _, path := range paths {
		p := &part{ctx: ctx, Options: o, path: path, name: path, keys: keys, digest: digest, progress: progress}
		if len(paths) > 1 {
			p.prefix = filepath.Base(path) + " "
		} else if o.Name != "" {
			p.name = o.Name
		}
		d, err := p.read()
		if err != nil {
			return nil, err
		}
		if whole == nil {
			whole = d
		} else {
			whole.merge(d, o.Table)
		}
	}
	sum := digest.Sum128().Bytes()
	whole.Profile.Digest, whole.Profile.Empty = hex.EncodeToString(sum[:]), whole.Profile.Rows == 0
	return whole, nil
}

func totalSize(paths []string) (size int64) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// merge takes in a later part. An expected column that any part lacks is lacking.
func (d *Delivery) merge(next *Delivery, expected *manifests.Table) {
	d.Table.Columns = slices.DeleteFunc(d.Table.Columns, func(c manifests.Column) bool {
		return next.Table.Find(c.Name) < 0 && expected != nil && expected.Find(c.Name) >= 0
	})
	for _, c := range next.Table.Columns {
		i := d.Table.Find(c.Name)
		if i < 0 {
			if expected == nil || expected.Find(c.Name) < 0 {
				d.Table.Columns = append(d.Table.Columns, c)
				d.Columns[c.Name], d.Profile.Columns[c.Name] = next.Columns[c.Name], next.Profile.Columns[c.Name]
				d.Profile.Columns[c.Name].Nulls.Count += d.Profile.Rows
			}
			continue
		}
		have := &d.Table.Columns[i]
		have.Type = holdingBoth(have.Type, c.Type)
		ours, theirs := d.Columns[have.Name], next.Columns[c.Name]
		if ours.Misfits.Add(theirs.Misfits); ours.Previous == "" && theirs.Format != "" {
			ours.Format, ours.Previous = theirs.Format, theirs.Previous
		}
		ours.Keys = addTallies(ours.Keys, theirs.Keys)
		profile, later := d.Profile.Columns[have.Name], next.Profile.Columns[c.Name]
		profile.Nulls.Add(later.Nulls)
		profile.Unknown = addTallies(profile.Unknown, later.Unknown)
		profile.MoreUnknown += later.MoreUnknown
	}
	d.Profile.Rows += next.Profile.Rows
	d.Profile.Duplicates.Add(next.Profile.Duplicates)
	d.Notes = append(d.Notes, next.Notes...)
}

func addTallies[K comparable](to, from map[K]rows.Tally) map[K]rows.Tally {
	if to == nil {
		return from
	}
	for key, later := range from {
		t := to[key]
		t.Add(later)
		to[key] = t
	}
	return to
}

// A part is one file, being read.
type part struct {
	ctx context.Context
	Options
	path, name string
	prefix     string // of places, if there are several parts
	unit       string // what places count: "line" or "row"
	digest     *xxh3.Hasher
	keys       *keySet
	progress   io.Writer

	layout     Layout
	notes      []string
	columns    []*plan
	key        []int // the key's columns; -1 for one not yet seen
	total      batch
	duplicates tally
}

func (p *part) fail(line int, hint, format string, args ...any) error {
	return problem.At(problem.Line(p.name, line), format, args...).Try("%s", hint)
}

func (p *part) note(format string, args ...any) {
	p.notes = append(p.notes, p.prefix+fmt.Sprintf(format, args...))
}

const askAgain = "ask the source to send the file again"
