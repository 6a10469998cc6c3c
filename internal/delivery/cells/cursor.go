package cells

import (
	"slices"
	"strings"
)

// A cursor reads through a cell that may be a date.
type cursor struct {
	cell []byte
	pos  int
}

func (c *cursor) done() bool { return c.pos == len(c.cell) }

func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.cell[c.pos]
}

// skip passes sign if it is next, and reports whether it was.
func (c *cursor) skip(sign byte) bool {
	if c.pos < len(c.cell) && c.cell[c.pos] == sign {
		c.pos++
		return true
	}
	return false
}

// A numeral is a run of digits.
type numeral struct{ value, digits int }

func (c *cursor) numeral() (n numeral) {
	for ; c.pos < len(c.cell) && isDigit(c.cell[c.pos]); c.pos++ {
		n.value = n.value*10 + int(c.cell[c.pos]-'0')
		n.digits++
	}
	return n
}

func (n numeral) mayBeYear() bool { return n.digits == 2 || n.digits == 4 }

// atDateSeparator reports whether a dash, a slash or a dot is next, and then a digit.
func (c *cursor) atDateSeparator() bool {
	sign := c.peek()
	isSeparator := sign == '-' || sign == '/' || sign == '.'
	return isSeparator && c.pos+1 < len(c.cell) && isDigit(c.cell[c.pos+1])
}

func (c *cursor) letters() []byte {
	start := c.pos
	for 'a' <= toLower(c.peek()) && toLower(c.peek()) <= 'z' {
		c.pos++
	}
	return c.cell[start:c.pos]
}

var monthNames = strings.Fields("january february march april may june july august september october november december")

// month reads a word, and returns the number of the month that it names, or 0.
func (c *cursor) month() int {
	name := strings.ToLower(string(c.letters()))
	return 1 + slices.IndexFunc(monthNames, func(m string) bool { return len(name) >= 3 && strings.HasPrefix(m, name) })
}

// skipWeekday passes a word that is no month, and reports whether there was one.
func (c *cursor) skipWeekday() bool {
	start := c.pos
	if c.month() > 0 {
		c.pos = start
	}
	return c.pos > start
}

// skipPunctuation passes what stands between the parts of a date with a month's name.
func (c *cursor) skipPunctuation() {
	for !c.done() && strings.IndexByte(" -,./", c.peek()) >= 0 {
		c.pos++
	}
}

// skipOrdinal passes the ending of 1st, 2nd, 3rd or 4th.
func (c *cursor) skipOrdinal() {
	start := c.pos
	ending := string(c.letters())
	if !slices.Contains([]string{"st", "nd", "rd", "th"}, ending) {
		c.pos = start
	}
}
