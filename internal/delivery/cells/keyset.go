package cells

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// A KeySet is an exact set of byte strings. It takes far less memory than a map, and holds
// no pointers for the collector to follow. The zero value is empty.
type KeySet struct {
	slots      []uint64 // 0, or the top of a key's hash above its place in the pages, plus one
	pages      [][]byte // the keys, each after its length
	count      int
	prefetched uint64 // keeps the compiler from dropping the reads of prefetch
}

const (
	placeBits = 40
	pageBits  = 20 // a key longer than a page gets one to itself
)

func slotFor(hash uint64, page, offset int) uint64 {
	return hash>>placeBits<<placeBits | uint64(page<<pageBits+offset+1)
}

func (s *KeySet) keyAt(slot uint64) []byte {
	place := slot&(1<<placeBits-1) - 1
	key, _ := readWithLength(s.pages[place>>pageBits][place&(1<<pageBits-1):])
	return key
}

// add reports whether the key is new.
func (s *KeySet) add(key []byte, hash uint64) bool {
	if s.count*4 >= len(s.slots)*3 {
		s.grow()
	}
	i := s.find(key, hash)
	if s.slots[i] != 0 {
		return false
	}
	last := len(s.pages) - 1
	if last < 0 || len(s.pages[last])+len(key)+binary.MaxVarintLen32 > 1<<pageBits {
		capacity := min(1<<pageBits, 4096<<min(len(s.pages), 8))
		s.pages = append(s.pages, make([]byte, 0, capacity))
		last++
	}
	s.slots[i] = slotFor(hash, last, len(s.pages[last]))
	s.pages[last] = appendWithLength(s.pages[last], key)
	s.count++
	return true
}

// find returns the slot that holds the key, or the empty one where it belongs.
func (s *KeySet) find(key []byte, hash uint64) uint64 {
	mask := uint64(len(s.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		slot := s.slots[i]
		if slot == 0 {
			return i
		}
		if slot>>placeBits == hash>>placeBits && bytes.Equal(s.keyAt(slot), key) {
			return i
		}
	}
}

const lookAhead = 64

// prefetch reads the slots of the next few hashes, so that the processor waits for them all at once.
func (s *KeySet) prefetch(hashes []uint64) {
	for i := 0; i < min(len(hashes), lookAhead) && len(s.slots) > 0; i++ {
		s.prefetched += s.slots[hashes[i]&uint64(len(s.slots)-1)]
	}
}

// grow reads the keys in the order that they are stored, which is far quicker than following the old slots.
func (s *KeySet) grow() {
	s.slots = make([]uint64, max(1024, 2*len(s.slots)))
	clear(s.slots) // fresh memory that is read before it is written is faulted in twice
	mask := uint64(len(s.slots) - 1)
	var hashes, slots [lookAhead]uint64
	for number, page := range s.pages {
		for offset := 0; offset < len(page); {
			gathered := 0
			for ; gathered < lookAhead && offset < len(page); gathered++ {
				key, size := readWithLength(page[offset:])
				hashes[gathered] = xxh3.Hash(key)
				slots[gathered] = slotFor(hashes[gathered], number, offset)
				offset += size
			}
			s.prefetch(hashes[:gathered])
			for k, hash := range hashes[:gathered] {
				i := hash & mask
				for s.slots[i] != 0 {
					i = (i + 1) & mask
				}
				s.slots[i] = slots[k]
			}
		}
	}
}
