package testbed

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
	text, to := fmt.Sprint(args[0]), typeFacts(args[1].(string))
	size := func(i int) int { n, _ := strconv.Atoi(to[i]); return n }
	refusal := fmt.Errorf("%s '%s' to %s", badValue, text, to[0])
	number, notNumber := strconv.ParseFloat(text, 64)
	switch to[0] {
	case "TEXT":
		if utf8.RuneCountInString(text) > size(1) {
			return nil, refusal
		}
		return text, nil
	case "NUMBER":
		if notNumber != nil || math.Abs(number) >= math.Pow10(size(2)-size(3)) {
			return nil, refusal
		}
		if size(3) == 0 {
			return int64(math.Round(number)), nil
		}
		return math.Round(number*math.Pow10(size(3))) / math.Pow10(size(3)), nil
	case "FLOAT":
		if notNumber != nil {
			return nil, refusal
		}
		return number, nil
	case "DATE":
		if _, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err != nil {
			return nil, refusal
		}
		return text[:len(time.DateOnly)], nil
	}
	return args[0], nil
}
