package csvfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/grid"
	"github.com/feedgate/feedgate/internal/parallel"
)

const (
	chunkSize = 1 << 19 // keeps a chunk within a core's cache
	tailSize  = 1 << 14 // is kept for the last chunk, to hold any trailer
)

// A reader reads the rows of a file whose layout is known.
type reader struct {
	file    format.File
	counter *cells.Counter
	grid    *grid.Grid
	dialect csvlayout.Dialect
}

// readRows counts chunks on all cores, and merges them in the file's order. It returns the name of the encoding.
func (r reader) readRows(ctx context.Context, firstLine int) (encoding string, err error) {
	workers := parallel.Cores()
	toCount := make(chan *chunk, workers)
	toMerge := make(chan *chunk, 4*workers)
	spare := make(bufferPool, 8*workers)
	stop := make(chan struct{})
	var running sync.WaitGroup
	defer running.Wait()
	defer close(stop)
	for range workers {
		running.Go(func() {
			for c := range toCount {
				c.err = r.countChunk(c)
				close(c.counted)
				spare.put(c.data)
			}
		})
	}
	send := func(c *chunk) bool {
		select {
		case toMerge <- c:
			toCount <- c
			return true
		case <-stop:
			return false
		}
	}
	var cutErr error
	running.Go(func() {
		defer close(toMerge)
		defer close(toCount)
		cutErr = r.cutChunks(firstLine, spare, send)
	})

	encoding = r.file.Text.Encoding
	for c := range toMerge {
		<-c.counted
		if err := cmp.Or(c.err, ctx.Err()); err != nil {
			return "", err
		}
		r.counter.Merge(c.batch)
		encoding = c.decoded.Encoding(encoding)
	}
	return encoding, cutErr
}

// cutChunks sends the text as chunks, until it ends or send returns false.
func (r reader) cutChunks(line int, spare bufferPool, send func(*chunk) bool) error {
	var rest []byte
	for {
		buffer := append(spare.get(), rest...)
		buffer, err := fill(r.file.Text, slices.Grow(buffer, max(chunkSize, len(rest))))
		c := &chunk{data: buffer, line: line, last: errors.Is(err, io.EOF), counted: make(chan struct{})}
		if err != nil && !c.last {
			return r.file.ReadError(line+countLines(buffer), err)
		}
		if !c.last {
			c.data = buffer[:csvlayout.WholeRecords(buffer[:len(buffer)-tailSize], r.dialect)]
		}
		rest = append(rest[:0], buffer[len(c.data):]...)
		if len(rest) > format.MaxRowBytes {
			return r.file.Errorf(line, "a row is longer than %d MiB", format.MaxRowBytes>>20).Try("look for a quote that never closes")
		}
		line += countLines(c.data)
		sent := send(c)
		if !sent || c.last {
			return nil
		}
	}
}

// fill reads up to the buffer's capacity. Unlike io.ReadFull, it keeps the end of the input apart from a gzip stream that is cut off.
func fill(in io.Reader, buffer []byte) ([]byte, error) {
	for len(buffer) < cap(buffer) {
		n, err := in.Read(buffer[len(buffer):cap(buffer)])
		buffer = buffer[:len(buffer)+n]
		if err != nil {
			return buffer, err
		}
	}
	return buffer, nil
}

// A bufferPool keeps the buffers of counted chunks for later ones.
type bufferPool chan []byte

func (p bufferPool) get() []byte {
	select {
	case buffer := <-p:
		return buffer[:0]
	default:
		return nil
	}
}

func (p bufferPool) put(buffer []byte) {
	select {
	case p <- buffer:
	default:
	}
}
