package standin

import (
	"database/sql/driver"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"modernc.org/sqlite"
)

// badValue starts the message of an error in data, as opposed to one in SQL.
const badValue = "Failed to cast"

// strictCast is Snowflake's CAST for numbers, text and dates: it rounds decimals, and refuses whatever else does not fit.
func strictCast(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
	if args[0] == nil {
		return nil, nil
	}
	text, to := fmt.Sprint(args[0]), factsOf(args[1].(string))
	size := func(fact string) int { n, _ := strconv.Atoi(fact); return n }
	misfit := fmt.Errorf("%s '%s' to %s", badValue, text, to.name)
	number, notNumber := strconv.ParseFloat(text, 64)
	switch to.name {
	case "TEXT":
		if utf8.RuneCountInString(text) > size(to.length) {
			return nil, misfit
		}
		return text, nil
	case "NUMBER":
		if notNumber != nil || math.Abs(number) >= math.Pow10(size(to.precision)-size(to.scale)) {
			return nil, misfit
		}
		if size(to.scale) == 0 {
			return int64(math.Round(number)), nil
		}
		return math.Round(number*math.Pow10(size(to.scale))) / math.Pow10(size(to.scale)), nil
	case "FLOAT":
		if notNumber != nil {
			return nil, misfit
		}
		return number, nil
	case "DATE":
		if _, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err != nil {
			return nil, misfit
		}
		return text[:len(time.DateOnly)], nil
	}
	return args[0], nil
}
