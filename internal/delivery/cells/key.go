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

// nullPart stands for a NULL in a key. It is no text.
const nullPart = "\xff"

// keepKey adds a row's key to keys. A key that is all NULL repeats nothing, and nor does one with a part that the file lacks.
func (c *Counter) keepKey(keys *batchKeys, cells [][]byte, line int) {
	key, hasValue := keys.scratch[:0], false
	for n, i := range c.key {
		if n > 0 {
			key = append(key, keySeparator)
		}
		switch {
		case i < 0:
			return
		case i >= len(cells) || cells[i] == nil:
			key = append(key, nullPart...)
		default:
			key, hasValue = append(key, c.plans[i].asKey(cells[i])...), true
		}
	}
	keys.scratch = key
	if !hasValue {
		return
	}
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
			key = bytes.ReplaceAll(key, []byte(nullPart), nil)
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
