package cells

import (
	"bytes"
	"strings"
)

// A dateOrder is a set of the ways that a date's parts may be read.
type dateOrder uint8

const (
	dayFirst dateOrder = 1 << iota
	monthFirst
)

// A date is what matters about a date or a timestamp.
type date struct {
	spelling  string    // such as "YYYY-MM-DD"; "??" stands for a day or a month
	orders    dateOrder // if it has "??"
	unpadded  bool      // it starts with the year, and its month or day has one digit
	hasTime   bool      // not at midnight
	hasZone   bool
	hasOffset bool // the zone is not UTC
}

func isDay(year, month, day int) bool {
	if month < 1 || month > 12 || day < 1 {
		return false
	}
	days := [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
	if month == 2 && isLeapYear(year) {
		days++
	}
	return day <= days
}

func isLeapYear(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

func parseDate(cell []byte) (d date, ok bool) {
	c := cursor{cell: cell}
	first := c.numeral()
	switch {
	case first.digits == 8:
		d.spelling = "YYYYMMDD"
		ok = first.value >= 1e7 && isDay(first.value/10000, first.value/100%100, first.value%100)
	case first.digits > 0 && first.digits <= 4 && c.atDateSeparator():
		ok = d.readNumeric(&c, first)
	case first.digits <= 2:
		ok = d.readWorded(&c, first)
	}
	if !ok || c.done() {
		return d, ok
	}
	c.skip(',')
	timeFollows := c.skip('T') || c.skip(' ')
	ok = timeFollows && d.readTime(&c)
	return d, ok
}

// readNumeric reads the rest of a date such as 2027-03-09 or 9/3/27.
func (d *date) readNumeric(c *cursor, first numeral) bool {
	sign := c.peek()
	c.pos++
	second := c.numeral()
	if second.digits > 2 || !c.skip(sign) {
		return false
	}
	third := c.numeral()
	which := strings.IndexByte("-/.", sign)
	if first.digits == 4 {
		d.spelling = [...]string{"YYYY-MM-DD", "YYYY/MM/DD", "YYYY.MM.DD"}[which]
		d.unpadded = second.digits == 1 || third.digits == 1
		return third.digits <= 2 && isDay(first.value, second.value, third.value)
	}
	d.spelling = [...]string{"??-??-YYYY", "??/??/YYYY", "??.??.YYYY"}[which]
	if third.digits == 2 {
		d.spelling = strings.TrimSuffix(d.spelling, "YY")
	}
	if isDay(third.value, second.value, first.value) {
		d.orders |= dayFirst
	}
	mayBeMonthFirst := sign != '.' || d.orders == 0 // with dots, the day comes first
	if mayBeMonthFirst && isDay(third.value, first.value, second.value) {
		d.orders |= monthFirst
	}
	return first.digits <= 2 && third.mayBeYear() && d.orders != 0
}

// readWorded reads the rest of a date such as 9 Mar 2027 or Tue, March 9th 2027. The day has no digits if it is yet to come.
func (d *date) readWorded(c *cursor, day numeral) bool {
	if day.digits == 0 && c.skipWeekday() {
		c.skipPunctuation()
		day = c.numeral()
	}
	c.skipOrdinal()
	c.skipPunctuation()
	month := c.month()
	c.skipPunctuation()
	d.spelling = "DD Mon YYYY"
	if day.digits == 0 {
		d.spelling = "Mon DD YYYY"
		day = c.numeral()
		c.skipOrdinal()
		c.skipPunctuation()
	}
	year := c.numeral()
	return year.mayBeYear() && isDay(year.value, month, day.value)
}

// readTime reads a time of day and any zone, to the end of the cell.
func (d *date) readTime(c *cursor) bool {
	hour := c.numeral()
	if hour.digits < 1 || hour.digits > 2 || hour.value > 24 || !c.skip(':') {
		return false
	}
	minute := c.numeral()
	second := numeral{digits: 2}
	var fraction numeral
	if c.skip(':') {
		second = c.numeral()
		if c.skip('.') || c.skip(',') {
			fraction = c.numeral()
		}
	}
	if minute.digits != 2 || second.digits != 2 || minute.value > 59 || second.value > 60 {
		return false
	}
	zoneIsValid := true
	if !c.done() {
		hour.value = readHalfOfDay(c, hour.value)
		zoneIsValid = d.readZone(c)
	}
	pastHour := minute.value + second.value + fraction.value
	d.hasTime = hour.value+pastHour != 0
	return zoneIsValid && c.done() && (hour.value < 24 || hour.value == 24 && pastHour == 0)
}

// readHalfOfDay reads any AM or PM, and returns the hour of 24. That is over 24 if there is no such hour.
func readHalfOfDay(c *cursor, hour int) int {
	start := c.pos
	c.skip(' ')
	word := c.letters()
	isAM, isPM := bytes.EqualFold(word, []byte("AM")), bytes.EqualFold(word, []byte("PM"))
	switch {
	case (isAM || isPM) && hour > 12:
		return hour + 12
	case isAM:
		return hour % 12
	case isPM:
		return hour%12 + 12
	}
	c.pos = start
	return hour
}

// readZone reads any zone's name, and then any offset.
func (d *date) readZone(c *cursor) bool {
	c.skip(' ')
	name := bytes.ToUpper(c.letters())
	if len(name) > 4 {
		return false
	}
	isUTC := string(name) == "Z" || string(name) == "UTC" || string(name) == "GMT"
	d.hasZone = len(name) > 0
	d.hasOffset = d.hasZone && !isUTC
	offsetFollows := c.skip('+') || c.skip('-')
	if !offsetFollows {
		return true
	}
	hours := c.numeral()
	c.skip(':')
	minutes := c.numeral()
	d.hasZone = true
	d.hasOffset = hours.value+minutes.value > 0
	return hours.digits > 0
}

func isTime(cell []byte) bool { return new(date).readTime(&cursor{cell: cell}) }

// IsDate reports whether text is a date or a timestamp, in any of the spellings that are read.
func IsDate(text string) bool {
	_, ok := parseDate([]byte(text))
	return ok
}
