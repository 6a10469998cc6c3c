package delivery

import (
	"bytes"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// An order is a set of the ways that a date's parts may be read.
type order uint8

const (
	dayFirst order = 1 << iota
	monthFirst
)

// A date is what matters about a date or a timestamp.
type date struct {
	spelling string // such as "YYYY-MM-DD"; "??" stands for a day or a month
	orders   order  // if it has "??"
	timed    bool   // not at midnight
	zoned    bool
	offset   bool // and not UTC
}

// A cursor reads through a cell.
type cursor struct {
	b []byte
	i int
}

func (c *cursor) done() bool { return c.i == len(c.b) }

func (c *cursor) peek() byte {
	if c.done() {
		return 0
	}
	return c.b[c.i]
}

func (c *cursor) take(sign byte) bool {
	if c.i < len(c.b) && c.b[c.i] == sign {
		c.i++
		return true
	}
	return false
}

func (c *cursor) digits() (value, count int) {
	for ; c.i < len(c.b) && isDigit(c.b[c.i]); c.i++ {
		value, count = value*10+int(c.b[c.i]-'0'), count+1
	}
	return value, count
}

func (c *cursor) letters() []byte {
	start := c.i
	for 'a' <= c.peek()|0x20 && c.peek()|0x20 <= 'z' {
		c.i++
	}
	return c.b[start:c.i]
}

var monthNames = strings.Fields("january february march april may june july august september october november december")

func (c *cursor) month() int {
	name := strings.ToLower(string(c.letters()))
	return 1 + slices.IndexFunc(monthNames, func(m string) bool { return len(name) >= 3 && strings.HasPrefix(m, name) })
}

// gap passes what stands between the parts of a date with a month's name.
func (c *cursor) gap() {
	for strings.IndexByte(" -,./", c.peek()) >= 0 && !c.done() {
		c.i++
	}
}

func (c *cursor) ordinal() {
	if start := c.i; !slices.Contains([]string{"st", "nd", "rd", "th"}, string(c.letters())) {
		c.i = start
	}
}

func isDay(year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	leap := month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0)
	return day <= [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]+btoi(leap)
}

func parseDate(b []byte) (d date, ok bool) {
	c := cursor{b: b}
	first, n := c.digits()
	switch sign := c.peek(); {
	case n == 8:
		d.spelling, ok = "YYYYMMDD", first >= 1e7 && isDay(first/10000, first/100%100, first%100)
	case n > 0 && n <= 4 && (sign == '-' || sign == '/' || sign == '.') && c.i+1 < len(b) && isDigit(b[c.i+1]):
		ok = d.numeric(&c, first, n, sign)
	case n <= 2:
		ok = d.worded(&c, first, n)
	}
	if !ok || c.done() {
		return d, ok
	}
	c.take(',')
	return d, (c.take('T') || c.take(' ')) && d.time(&c)
}

func (d *date) numeric(c *cursor, first, n int, sign byte) bool {
	c.i++
	second, m := c.digits()
	if m > 2 || !c.take(sign) {
		return false
	}
	third, k := c.digits()
	which := strings.IndexByte("-/.", sign)
	if n == 4 {
		d.spelling = [...]string{"YYYY-MM-DD", "YYYY/MM/DD", "YYYY.MM.DD"}[which]
		return k <= 2 && isDay(first, second, third)
	}
	d.spelling = [...]string{"??-??-YYYY", "??/??/YYYY", "??.??.YYYY"}[which]
	if k == 2 {
		d.spelling = d.spelling[:8]
	}
	if isDay(third, second, first) {
		d.orders |= dayFirst
	}
	if isDay(third, first, second) && (sign != '.' || d.orders == 0) { // with dots, the day comes first
		d.orders |= monthFirst
	}
	return n <= 2 && (k == 2 || k == 4) && d.orders != 0
}

func (d *date) worded(c *cursor, day, n int) bool {
	if start := c.i; n == 0 && (c.month() > 0 || c.i == start) {
		c.i = start
	} else if n == 0 { // a weekday
		c.gap()
		day, n = c.digits()
	}
	c.ordinal()
	c.gap()
	month := c.month()
	c.gap()
	if d.spelling = "DD Mon YYYY"; n == 0 {
		d.spelling = "Mon DD YYYY"
		day, _ = c.digits()
		c.ordinal()
		c.gap()
	}
	year, k := c.digits()
	return (k == 2 || k == 4) && isDay(year, month, day)
}

// time reads a time of day and any zone, to the end of the cell.
func (d *date) time(c *cursor) bool {
	hour, n := c.digits()
	if n < 1 || n > 2 || hour > 24 || !c.take(':') {
		return false
	}
	minute, m := c.digits()
	second, k, fraction := 0, 2, 0
	if c.take(':') {
		if second, k = c.digits(); c.take('.') || c.take(',') {
			fraction, _ = c.digits()
		}
	}
	if m != 2 || k != 2 || minute > 59 || second > 60 {
		return false
	}
	if !c.done() {
		c.take(' ')
		word := bytes.ToUpper(c.letters())
		if string(word) == "AM" || string(word) == "PM" {
			hour = hour%12 + 12*btoi(word[0] == 'P')
			c.take(' ')
			word = bytes.ToUpper(c.letters())
		}
		if len(word) > 4 {
			return false
		}
		d.zoned = len(word) > 0
		d.offset = d.zoned && string(word) != "Z" && string(word) != "UTC" && string(word) != "GMT"
		if c.take('+') || c.take('-') {
			hours, n := c.digits()
			c.take(':')
			minutes, _ := c.digits()
			d.zoned, d.offset = true, hours+minutes > 0
			if n == 0 {
				return false
			}
		}
	}
	d.timed = hour+minute+second+fraction != 0
	return c.done()
}

func isTime(b []byte) bool { return new(date).time(&cursor{b: b}) }

// dateStats is a column's dates.
type dateStats struct {
	spellings          []string
	onlyDay, onlyMonth tally // those that can be read in one order alone
	ambiguous          tally
	timed              tally // where the type has no time
	offsets            tally // where it has no zone
	zoned              bool
}

// add reports whether the cell is a date or a timestamp.
func (s *dateStats) add(c *plan, cell []byte, k kind, line int) bool {
	d, ok := parseDate(cell)
	if !ok || d.spelling == "YYYYMMDD" && c.test == asGuess {
		return false
	}
	if k != dated && !slices.Contains(s.spellings, d.spelling) {
		s.spellings = append(s.spellings, d.spelling)
	}
	switch d.orders {
	case dayFirst:
		s.onlyDay.add(cell, line)
	case monthFirst:
		s.onlyMonth.add(cell, line)
	case dayFirst | monthFirst:
		s.ambiguous.add(cell, line)
	}
	if d.timed && c.Type.Family != manifests.Timestamp {
		s.timed.add(cell, line)
	}
	// A time in UTC fits a type without a zone, as that is how such columns are commonly kept.
	if d.offset && !c.Type.Zoned {
		s.offsets.add(cell, line)
	}
	s.zoned = s.zoned || d.zoned
	return true
}

func (s *dateStats) merge(o *dateStats) {
	for _, spelling := range o.spellings {
		if !slices.Contains(s.spellings, spelling) {
			s.spellings = append(s.spellings, spelling)
		}
	}
	s.onlyDay.merge(o.onlyDay)
	s.onlyMonth.merge(o.onlyMonth)
	s.ambiguous.merge(o.ambiguous)
	s.timed.merge(o.timed)
	s.offsets.merge(o.offsets)
	s.zoned = s.zoned || o.zoned
}

// orderOf reads the order from a format such as DD/MM/YYYY or %d/%m/%Y. It is 0 if the format does not say.
func orderOf(format string) order {
	for spelling := range strings.SplitSeq(strings.ToLower(format), " and ") {
		switch first := strings.TrimLeft(spelling, "%- "); {
		case strings.Contains(first, "mon"):
		case strings.HasPrefix(first, "d"), strings.HasPrefix(first, "02"):
			return dayFirst
		case strings.HasPrefix(first, "m"), strings.HasPrefix(first, "01"):
			return monthFirst
		}
	}
	return 0
}

// format writes the column's spellings in the given order.
func (s *dateStats) format(o order) string {
	spellings := slices.Sorted(slices.Values(s.spellings))
	for i, spelling := range spellings {
		if parts, ok := map[order][2]string{dayFirst: {"DD", "MM"}, monthFirst: {"MM", "DD"}}[o]; ok {
			spellings[i] = strings.Replace(strings.Replace(spelling, "??", parts[0], 1), "??", parts[1], 1)
		}
	}
	return strings.Join(spellings, " and ")
}

// respelled reports whether the format has a spelling that the earlier one lacks.
func respelled(earlier, now string) bool {
	vague := strings.NewReplacer("DD", "??", "MM", "??").Replace
	known := strings.Split(earlier, " and ")
	return earlier != "" && now != "" && slices.ContainsFunc(strings.Split(now, " and "), func(spelling string) bool {
		return !slices.Contains(known, spelling) && !slices.Contains(known, vague(spelling))
	})
}
