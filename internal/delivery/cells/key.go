package cells

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"
)

// keySeparator stands between the cells of a key. No cell holds it.
const keySeparator = 0

// batchKeys holds the keys of a batch's rows until it is merged.
type batchKeys struct {
	packed  []byte // each key, with its line and its length before it
	hashes  []uint64
	scratch []byte
}

// keepKey adds a row's key to keys. A key with a NULL in it repeats nothing.
func (c *Counter) keepKey(keys *batchKeys, cells [][]byte, line int) {
	if len(c.key) == 0 {
		return
	}
	key := keys.scratch[:0]
	for n, i := range c.key {
		if i < 0 || i >= len(cells) || cells[i] == nil {
			return
		}
		if n > 0 {
			key = append(key, keySeparator)
		}
		key = append(key, c.plans[i].canonical(cells[i])...)
	}
	keys.scratch = key
	keys.packed = binary.AppendUvarint(keys.packed, uint64(line))
	keys.packed = appendWithLength(keys.packed, key)
	keys.hashes = append(keys.hashes, xxh3.Hash(key))
}

func (c *Counter) countDuplicates(keys *batchKeys) {
	packed := keys.packed
	for i, hash := range keys.hashes {
		if i%lookAhead == 0 {
			c.seenKeys.prefetch(keys.hashes[i:])
		}
		line, n := binary.Uvarint(packed)
		key, size := readWithLength(packed[n:])
		packed = packed[n+size:]
		isNew := c.seenKeys.add(key, hash)
		if !isNew {
			c.duplicates.add(bytes.ReplaceAll(key, []byte{keySeparator}, []byte(", ")), int(line))
		}
	}
}

func appendWithLength(to, key []byte) []byte {
	return append(binary.AppendUvarint(to, uint64(len(key))), key...)
}

// readWithLength returns the first key that [appendWithLength] wrote, and how many bytes that took.
func readWithLength(from []byte) (key []byte, size int) {
	length, n := binary.Uvarint(from)
	size = n + int(length)
	return from[n:size], size
}
