package cells

import (
	"cmp"
	"syscall"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/feedgate/feedgate/internal/problem"
)

// A KeySet is an exact set of byte strings. It keeps eight bytes for each in memory, and past a point the strings themselves on disk.
// The zero value is empty. It must be closed.
type KeySet struct {
	slots      []uint64 // 0, or the top of a key's hash above its place in the pages, plus one
	pages      keyPages
	count      int
	err        error
	prefetched uint64 // keeps the compiler from dropping the reads of prefetch
}

const placeBits = 40

func slotFor(hash, place uint64) uint64 { return hash>>placeBits<<placeBits | (place + 1) }

// Close frees the set.
func (s *KeySet) Close() {
	freeSlots(s.slots)
	s.slots = nil
	s.pages.close()
}

// add reports whether the key is new. After an error, every key is.
func (s *KeySet) add(key []byte, hash uint64) bool {
	if s.err == nil && s.count*4 >= len(s.slots)*3 {
		s.err = s.grow()
	}
	if s.err != nil {
		return true
	}
	mask := uint64(len(s.slots) - 1)
	i := hash & mask
	for ; s.slots[i] != 0 && s.err == nil; i = (i + 1) & mask {
		if slot := s.slots[i]; slot>>placeBits == hash>>placeBits {
			var isThere bool
			if isThere, s.err = s.pages.has(slot&(1<<placeBits-1)-1, key); isThere {
				return false
			}
		}
	}
	place, err := s.pages.add(key)
	s.slots[i], s.err = slotFor(hash, place), cmp.Or(s.err, err)
	s.count++
	return true
}

const lookAhead = 64

// prefetch reads the slots of the next few hashes, so that the processor waits for them all at once.
func (s *KeySet) prefetch(hashes []uint64) {
	for i := 0; i < min(len(hashes), lookAhead) && len(s.slots) > 0; i++ {
		s.prefetched += s.slots[hashes[i]&uint64(len(s.slots)-1)]
	}
}

// grow reads the keys in the order that they are stored, which is far quicker than following the old slots, and needs none of them.
func (s *KeySet) grow() (err error) {
	size := max(1024, 2*len(s.slots))
	freeSlots(s.slots)
	if s.slots, err = newSlots(size); err != nil {
		return err
	}
	mask := uint64(size - 1)
	var hashes, slots [lookAhead]uint64
	return s.pages.each(func(page []byte, start uint64) {
		for offset := 0; offset < len(page); {
			gathered := 0
			for ; gathered < lookAhead && offset < len(page); gathered++ {
				key, size := readWithLength(page[offset:])
				hashes[gathered] = xxh3.Hash(key)
				slots[gathered] = slotFor(hashes[gathered], start+uint64(offset))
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
	})
}

// newSlots keeps them off the heap, where the collector would let as much garbage again gather beside them.
func newSlots(n int) ([]uint64, error) {
	memory, err := syscall.Mmap(-1, 0, 8*n, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, problem.New("there is no memory for its keys: %w", err).Try("give the gate more, or deliver fewer rows at a time")
	}
	clear(memory) // fresh memory that is read before it is written is faulted in twice
	return unsafe.Slice((*uint64)(unsafe.Pointer(&memory[0])), n), nil
}

func freeSlots(slots []uint64) {
	if slots != nil {
		_ = syscall.Munmap(unsafe.Slice((*byte)(unsafe.Pointer(&slots[0])), 8*len(slots)))
	}
}
