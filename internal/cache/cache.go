// Package cache keeps the results of slow work on disk, under a hash of all that went into them.
// It is only ever a short cut: an entry that is missing, damaged or unwritable is worked out again.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"time"
)

// A Cache is a folder of entries. The zero Cache keeps nothing.
type Cache struct {
	Dir      string
	ReadOnly bool
	build    string
}

// Default returns the cache in $FEEDGATE_CACHE, else in the user's cache folder. The value "off" keeps nothing.
func Default() Cache {
	dir := os.Getenv("FEEDGATE_CACHE")
	home, err := os.UserCacheDir()
	if dir == "" && err == nil {
		dir = filepath.Join(home, "feedgate")
	}
	// Another build may resolve SQL differently, so each has entries of its own.
	path, _ := os.Executable()
	program, err := os.Stat(path)
	if dir == "off" || err != nil {
		return Cache{}
	}
	return Cache{Dir: dir, build: fmt.Sprint(program.Size(), program.ModTime().UnixNano())}
}

// A Key gathers the inputs of a piece of work.
type Key struct {
	hash    hash.Hash
	pending []byte
}

// Key starts a key for one kind of work.
func (c Cache) Key(kind string) *Key {
	k := &Key{hash: sha256.New()}
	return k.Add(c.build, kind)
}

// Add takes in texts, each with its length so that no two lists hash alike.
func (k *Key) Add(texts ...string) *Key {
	k.pending = binary.AppendUvarint(k.pending, uint64(len(texts)))
	for _, s := range texts {
		k.pending = append(binary.AppendUvarint(k.pending, uint64(len(s))), s...)
	}
	if len(k.pending) > 1<<16 {
		k.flush()
	}
	return k
}

func (k *Key) flush() {
	k.hash.Write(k.pending)
	k.pending = k.pending[:0]
}

// AddFile takes in a file's contents.
func (k *Key) AddFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	k.flush()
	n, err := io.Copy(k.hash, f)
	k.Add(fmt.Sprint(n))
	return err
}

// Memo returns the entry under key, or else does the work and keeps the result.
func Memo[T any](c Cache, key *Key, work func() (T, error)) (T, error) {
	if c.Dir == "" {
		return work()
	}
	key.flush()
	path := filepath.Join(c.Dir, hex.EncodeToString(key.hash.Sum(nil)[:20])+suffix)
	var kept T
	entry, _ := os.ReadFile(path) // a missing one is not intact
	if intact(entry) && gob.NewDecoder(bytes.NewReader(entry)).Decode(&kept) == nil {
		return kept, nil
	}
	result, err := work()
	var data bytes.Buffer
	if err == nil && !c.ReadOnly && gob.NewEncoder(&data).Encode(result) == nil {
		c.store(path, binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())))
	}
	return result, err
}

func intact(data []byte) bool {
	n := len(data) - 4
	return n > 0 && crc32.ChecksumIEEE(data[:n]) == binary.BigEndian.Uint32(data[n:])
}

const (
	suffix   = ".feedgate"
	lifetime = 7 * 24 * time.Hour
)

func (c Cache) store(path string, data []byte) {
	if os.MkdirAll(c.Dir, 0o700) != nil {
		return
	}
	entries, _ := os.ReadDir(c.Dir)
	for _, e := range entries {
		info, err := e.Info()
		isOld := err == nil && time.Since(info.ModTime()) > lifetime
		if isOld && filepath.Ext(e.Name()) == suffix {
			_ = os.Remove(filepath.Join(c.Dir, e.Name()))
		}
	}
	f, err := os.CreateTemp(c.Dir, "new-*"+suffix)
	if err != nil {
		return
	}
	_, err = f.Write(data)
	err = errors.Join(err, f.Close())
	if err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
}
