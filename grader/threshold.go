package grader

import (
	"fmt"
	"strconv"
	"strings"
)

// A Threshold grades a finding on rows by their number, as a dbt test does.
type Threshold struct {
	WarnIf  Condition `toml:"warn_if"`  // if not set, any row warns
	ErrorIf Condition `toml:"error_if"` // if not set, no number of rows stops
}

func (t Threshold) band(rows int64) Band {
	switch {
	case t.ErrorIf.holds(rows):
		return Stop
	case t.WarnIf == Condition{} || t.WarnIf.holds(rows):
		return Warning
	}
	return None
}

// A Condition is a test of a count, such as ">100".
type Condition struct {
	operator string
	limit    int64
}

// UnmarshalText reads an operator and a whole number.
func (c *Condition) UnmarshalText(text []byte) error {
	s := strings.TrimSpace(string(text))
	for _, operator := range [...]string{">=", "<=", "!=", ">", "<", "="} {
		if rest, ok := strings.CutPrefix(s, operator); ok {
			if limit, err := strconv.ParseInt(strings.TrimSpace(rest), 10, 64); err == nil {
				*c = Condition{operator, limit}
				return nil
			}
		}
	}
	return fmt.Errorf(`%q is not a condition; write one such as ">0" or ">=100"`, text)
}

// String writes the condition as a policy does, or "" if it is not set.
func (c Condition) String() string {
	if c.operator == "" {
		return ""
	}
	return c.operator + strconv.FormatInt(c.limit, 10)
}

func (c Condition) holds(n int64) bool {
	if c.operator == "!=" {
		return n != c.limit
	}
	has := func(sign string) bool { return strings.Contains(c.operator, sign) }
	return has(">") && n > c.limit || has("<") && n < c.limit || has("=") && n == c.limit
}
