package standin

import (
	"crypto/md5"
	"database/sql/driver"
	"fmt"
	"hash/fnv"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"

	"modernc.org/sqlite"
)

type hashAgg struct{ sum int64 }

func (h *hashAgg) Step(_ *sqlite.FunctionContext, row []driver.Value) error {
	hash := fnv.New64a()
	_, _ = fmt.Fprintf(hash, "%#v", row)
	h.sum += int64(hash.Sum64())
	return nil
}

func (h *hashAgg) WindowInverse(*sqlite.FunctionContext, []driver.Value) error { return nil }
func (h *hashAgg) WindowValue(*sqlite.FunctionContext) (driver.Value, error)   { return h.sum, nil }
func (h *hashAgg) Final(*sqlite.FunctionContext)                               {}

var lastNumber atomic.Int64

func registerFunctions() {
	functions := map[string]func([]driver.Value) driver.Value{
		"TO_VARCHAR":       func(a []driver.Value) driver.Value { return fmt.Sprint(a[0]) },
		"SHORT_TEXT":       func(a []driver.Value) driver.Value { return fmt.Sprintf("%.2s", fmt.Sprint(a[0])) },
		"MD5":              func(a []driver.Value) driver.Value { return fmt.Sprintf("%x", md5.Sum(fmt.Append(nil, a[0]))) },
		"WHOLE_KEY":        func(a []driver.Value) driver.Value { return fmt.Sprintf("%#v", a) },
		"TO_TIMESTAMP_LTZ": func(a []driver.Value) driver.Value { return a[0] }, // times are kept as seconds
		"HASH":             func(a []driver.Value) driver.Value { return fmt.Sprintf("%#v", a) },
		"REGEXP_LIKE": func(a []driver.Value) driver.Value {
			return regexp.MustCompile(fmt.Sprintf("^(%s)$", a[1])).MatchString(fmt.Sprint(a[0]))
		},
		"ST_ASWKB":  func(a []driver.Value) driver.Value { return a[0] },
		"DATE_PART": func(a []driver.Value) driver.Value { return a[1] },
	}
	maps.Copy(functions, variantFunctions)
	for name, f := range functions {
		nullIfAnyIs := func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if slices.ContainsFunc(args, func(v driver.Value) bool { return v == nil }) {
				return nil, nil
			}
			return f(args), nil
		}
		sqlite.MustRegisterDeterministicScalarFunction(name, -1, nullIfAnyIs)
	}
	sqlite.MustRegisterScalarFunction("NEXT_NUMBER", 0, func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
		return lastNumber.Add(1), nil
	})
	sqlite.MustRegisterDeterministicScalarFunction("STRICT_CAST", 2, strictCast)
	sqlite.MustRegisterFunction("HASH_AGG", &sqlite.FunctionImpl{NArgs: -1, Deterministic: true,
		MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return &hashAgg{}, nil }})
}

// The driver's functions may not change while it is in use.
func init() { registerFunctions() }
