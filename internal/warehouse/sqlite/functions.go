package sqlite

import (
	"crypto/sha256"
	"database/sql/driver"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"sync"

	sqlitedriver "modernc.org/sqlite"

	"github.com/feedgate/feedgate/internal/rows"
)

// registerFunctions gives SQLite the hashes and the patterns that the other engines have.
var registerFunctions = sync.OnceFunc(func() {
	sqlitedriver.MustRegisterDeterministicScalarFunction("feedgate_md5", 1, md5Hex)
	sqlitedriver.MustRegisterDeterministicScalarFunction("feedgate_hash", 1, format1Hash)
	sqlitedriver.MustRegisterDeterministicScalarFunction("feedgate_matches", 2, matches)
	sqlitedriver.MustRegisterFunction("feedgate_checksum", &sqlitedriver.FunctionImpl{
		NArgs: 1, Deterministic: true,
		MakeAggregate: func(sqlitedriver.FunctionContext) (sqlitedriver.AggregateFunction, error) { return new(hashSum), nil },
	})
})

func md5Hex(_ *sqlitedriver.FunctionContext, args []driver.Value) (driver.Value, error) {
	if args[0] == nil {
		return nil, nil
	}
	return string(rows.HashOf(fmt.Sprint(args[0]))), nil
}

// format1Hash has 32 bits, so that sum() cannot overflow.
func format1Hash(_ *sqlitedriver.FunctionContext, args []driver.Value) (driver.Value, error) {
	h := fnv.New64a()
	_, _ = fmt.Fprint(h, args[0])
	return int64(h.Sum64() * 0x9E3779B97F4A7C15 >> 32), nil
}

// A hashSum is the aggregate feedgate_checksum. Unlike sum(), it may overflow.
type hashSum uint64

func (h *hashSum) Step(_ *sqlitedriver.FunctionContext, args []driver.Value) error {
	row, _ := args[0].(string)
	hash := sha256.Sum256([]byte(row))
	*h += hashSum(binary.BigEndian.Uint64(hash[:]))
	return nil
}

func (h *hashSum) WindowValue(*sqlitedriver.FunctionContext) (driver.Value, error) {
	return int64(*h), nil
}
func (h *hashSum) WindowInverse(*sqlitedriver.FunctionContext, []driver.Value) error { return nil }
func (h *hashSum) Final(*sqlitedriver.FunctionContext)                               {}
