package rows

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// A Checksum stands for some columns of a table's rows, in whatever order the rows come.
type Checksum struct {
	Columns []string // sorted
	Rows    int64
	Sum     string // of the rows' hashes, as the engine spells it
}

// Digest is short enough to be a load's id. It is stored, so its recipe may never change.
func (c Checksum) Digest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %d %s", c.Columns, c.Rows, c.Sum))
	return hex.EncodeToString(sum[:12])
}

// An Identity tells one delivery of a table from another. Two that match in either checksum have the same rows,
// so neither a loader's own timestamps nor a change to what the feed ignores makes a retry look new.
type Identity struct {
	Full Checksum // of every column
	Kept Checksum // without those that the loader owns
}

// IsFormat1Digest reports whether a stored id could be a digest by the recipe of format 1, which was an MD5.
func IsFormat1Digest(id string) bool {
	sum, err := hex.DecodeString(id)
	return err == nil && len(sum) == 16
}
