package snowflake

import (
	"errors"
	"strings"

	"github.com/snowflakedb/gosnowflake"

	"github.com/feedgate/feedgate/internal/warehouse"
)

// Snowflake's numbers for the errors that the gate tells apart.
const (
	unsupportedFeature = 2
	noWarehouse        = 606
	tooManyWaiters     = 625
	timedOut           = 630
	notFound           = 2003 // or not authorized
	notFoundForCommand = 2043 // the same, from SHOW and USE
	notAllowed         = 3001

	firstOfTheDriver = 200000 // its own errors, and those of sign-in, are numbered from here
)

func numberOf(err error) int {
	if refusal, ok := errors.AsType[*gosnowflake.SnowflakeError](err); ok {
		return refusal.Number
	}
	return 0
}

func isUnsupported(err error) bool { return numberOf(err) == unsupportedFeature }

// isClosed reports whether the role or the edition does not have something. A timeout, or a lack of a warehouse, is not that.
func isClosed(err error) bool {
	n := numberOf(err)
	return n == unsupportedFeature || n == notFound || n == notFoundForCommand || n == notAllowed
}

func (engine) Classify(err error) warehouse.ErrorKind {
	refusal, ok := errors.AsType[*gosnowflake.SnowflakeError](err)
	switch {
	case !ok || refusal.Number >= firstOfTheDriver:
		return warehouse.Unreachable
	case refusal.Number == tooManyWaiters:
		return warehouse.Locked
	case refusal.SQLState == "42501", refusal.Number == noWarehouse:
		return warehouse.Denied
	case strings.HasPrefix(refusal.SQLState, "22"), strings.HasPrefix(refusal.SQLState, "23"):
		return warehouse.BadValue
	case strings.HasPrefix(refusal.SQLState, "57"): // it was cancelled or timed out
		return warehouse.Unreachable
	}
	return warehouse.Refused
}
