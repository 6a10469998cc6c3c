// Package words writes counts, lists and lengths of time as people do.
package words

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Count writes "1 report" or "1,200 reports".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		if stem, ok := strings.CutSuffix(noun, "ry"); ok {
			noun = stem + "rie"
		}
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Pick returns the word that agrees with a count.
func Pick(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Number writes n with commas between the thousands.
func Number[N int | int64](n N) string {
	s := strconv.FormatInt(int64(n), 10)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// List writes "a, b and c". Past most items it writes "a, b and 2 more".
func List(items []string, most int) string {
	n := len(items)
	switch {
	case n > most:
		return fmt.Sprintf("%s and %s more", strings.Join(items[:most], ", "), Number(n-most))
	case n > 1:
		return strings.Join(items[:n-1], ", ") + " and " + items[n-1]
	}
	return strings.Join(items, "")
}

// Span writes a length of time in its largest sensible unit.
func Span(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "under a minute"
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/(24*time.Hour))
}

// When writes a time in now's zone, and how long ago it was: "Tue 9 Mar 01:40 GMT (1 h ago)".
func When(t, now time.Time) string {
	return fmt.Sprintf("%s (%s ago)", Clock(t.In(now.Location())), Span(now.Sub(t)))
}

// Clock writes "Tue 9 Mar 01:40 GMT".
func Clock(t time.Time) string { return t.Format("Mon 2 Jan 15:04 MST") }

// Plain makes users' text safe on one line: control characters, which could forge a line or
// drive a terminal, become spaces.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.In(r, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, s)
}

// Cut shortens s to at most n characters, the last of which is then an ellipsis.
func Cut(s string, n int) string {
	if utf8.RuneCountInString(s) <= n {
		return s
	}
	return string([]rune(s)[:n-1]) + "…"
}

// Shell quotes s, if it needs it, so that a POSIX shell takes it as one word.
func Shell(s string) string {
	safe := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:=@", r))
	}
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !safe(r) }) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// OneLine puts a single space for each run of white space, as for a library's error of several lines.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// WithoutDigits leaves out of an error's text what differs from one try to the next, such as a port or a line number.
func WithoutDigits(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsDigit), "") }

// Underscored spells a header as most loaders do: trimmed, and with an underscore for each run of white space.
func Underscored(name string) string { return strings.Join(strings.Fields(name), "_") }

// SameLetters reports whether two names have the same letters and digits, in any case, and some.
func SameLetters(a, b string) bool {
	hasSome := false
	for {
		a, b = strings.TrimLeftFunc(a, isSign), strings.TrimLeftFunc(b, isSign)
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if a == "" || b == "" || unicode.ToLower(x) != unicode.ToLower(y) {
			return hasSome && a == b
		}
		a, b, hasSome = a[xSize:], b[ySize:], true
	}
}

func isSign(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

var hump = regexp.MustCompile(`([\p{Ll}\d])(\p{Lu})`)

// Snake spells a name as loaders do: orderTotal becomes order_total.
func Snake(name string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(hump.ReplaceAllString(name, "$1 $2"), isSign), "_"))
}

// Sentence gives a phrase, such as an error's hint, a capital and a full stop.
func Sentence(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	s = string(unicode.ToUpper(first)) + s[size:]
	if strings.ContainsAny(s[len(s)-1:], ".;?") {
		return s
	}
	return s + "."
}
