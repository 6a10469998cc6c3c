package parquetfile

import (
	"fmt"
	"math/big"
	"time"

	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// These spell a stored value as a warehouse spells what it stands for, since keys are looked up there as text.

func integerText[T int32 | int64, Unsigned uint32 | uint64](logical schema.LogicalType) func(T) []byte {
	switch t := logical.(type) {
	case schema.DateLogicalType:
		return func(days T) []byte { return time.Unix(int64(days)*24*60*60, 0).UTC().AppendFormat(nil, time.DateOnly) }
	case schema.DecimalLogicalType:
		return func(v T) []byte { return decimalText(big.NewInt(int64(v)), t) }
	case schema.IntLogicalType:
		if !t.IsSigned() {
			return func(v T) []byte { return printed(Unsigned(v)) }
		}
	}
	return printed
}

func bytesText[T ~[]byte](logical schema.LogicalType, otherwise func(T) []byte) func(T) []byte {
	switch t := logical.(type) {
	case schema.Float16LogicalType:
		return func(v T) []byte { return printed(float16.FromLEBytes(v).Float32()) }
	case schema.UUIDLogicalType:
		return func(v T) []byte { return fmt.Appendf(nil, "%x-%x-%x-%x-%x", v[:4], v[4:6], v[6:8], v[8:10], v[10:]) }
	case schema.DecimalLogicalType:
		return func(v T) []byte { return decimalText(fromTwosComplement(v), t) }
	}
	return otherwise
}

func fromTwosComplement(bigEndian []byte) *big.Int {
	n := new(big.Int).SetBytes(bigEndian)
	if bits := 8 * len(bigEndian); n.BitLen() == bits && bits > 0 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(bits)))
	}
	return n
}

// longestFraction is beyond any engine's, and keeps a damaged footer from asking for a billion digits.
const longestFraction = 1000

func decimalText(unscaled *big.Int, t schema.DecimalLogicalType) []byte {
	scale := min(int(t.Scale()), longestFraction)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return []byte(new(big.Rat).SetFrac(unscaled, unit).FloatString(scale))
}

func printed[T any](v T) []byte { return fmt.Append(nil, v) }

// copied is never nil, since an empty string is not NULL.
func copied(v parquet.ByteArray) []byte { return append([]byte{}, v...) }

func inHex(v parquet.FixedLenByteArray) []byte { return fmt.Appendf(nil, "%x", []byte(v)) }
