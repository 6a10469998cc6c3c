package cells

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"

	"github.com/feedgate/feedgate/internal/scratch"
)

// keyPages hold keys, each after its length. The first pages stay in memory, and so does the last; the others go to a temporary file.
type keyPages struct {
	pages   []keyPage
	file    *os.File
	written int64
	read    []byte
}

type keyPage struct {
	keys   []byte // nil once it is in the file
	offset int64  // there
	size   int
}

const (
	pageBits      = 20 // a key longer than a page gets one to itself
	pagesInMemory = 16
)

// add returns the key's place.
func (p *keyPages) add(key []byte) (place uint64, err error) {
	last := len(p.pages) - 1
	if last < 0 || len(p.pages[last].keys)+len(key)+binary.MaxVarintLen32 > 1<<pageBits {
		var room []byte
		if last >= pagesInMemory {
			room, err = p.spill(&p.pages[last])
		}
		p.pages = append(p.pages, keyPage{keys: room})
		last++
	}
	page := &p.pages[last]
	place = uint64(last<<pageBits + len(page.keys))
	page.keys = appendWithLength(page.keys, key)
	return place, err
}

// spill writes a page out, and returns its memory for the next.
func (p *keyPages) spill(page *keyPage) (room []byte, err error) {
	if p.file == nil {
		if p.file, err = scratch.File(); err != nil {
			return nil, err
		}
	}
	if _, err := p.file.Write(page.keys); err != nil {
		return nil, scratch.Explain(err)
	}
	room, *page = page.keys[:0], keyPage{offset: p.written, size: len(page.keys)}
	p.written += int64(page.size)
	return room, nil
}

// has reports whether a key is the one at a place.
func (p *keyPages) has(place uint64, key []byte) (bool, error) {
	start := int(place & (1<<pageBits - 1))
	stored, err := p.bytes(p.pages[place>>pageBits], start, len(key)+binary.MaxVarintLen32)
	length, n := binary.Uvarint(stored)
	return err == nil && length == uint64(len(key)) && bytes.HasPrefix(stored[n:], key), err
}

// bytes returns at most so many of a page's. They are good until the next call.
func (p *keyPages) bytes(page keyPage, start, most int) ([]byte, error) {
	if page.size == 0 {
		return page.keys[start:], nil
	}
	size := min(most, page.size-start)
	p.read = slices.Grow(p.read[:0], size)[:size]
	if _, err := p.file.ReadAt(p.read, page.offset+int64(start)); err != nil {
		return nil, scratch.Explain(err)
	}
	return p.read, nil
}

// each calls f with each page, and the place of its first key.
func (p *keyPages) each(f func(page []byte, start uint64)) error {
	for number, page := range p.pages {
		keys, err := p.bytes(page, 0, page.size)
		if err != nil {
			return err
		}
		f(keys, uint64(number)<<pageBits)
	}
	return nil
}

func (p *keyPages) close() {
	if p.file != nil {
		_ = p.file.Close()
	}
}
