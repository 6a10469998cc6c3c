package oncall

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/feedgate/feedgate/alerts"
	"github.com/feedgate/feedgate/internal/words"
)

// invitation writes an iCalendar file (RFC 5545) that books half an hour to review an alert.
func invitation(a alerts.Alert, start time.Time) string {
	stamp := func(t time.Time) string { return t.UTC().Format("20060102T150405Z") }
	escape := strings.NewReplacer(`\`, `\\`, ";", `\;`, ",", `\,`).Replace
	text := func(s string, most int) string { return escape(words.Cut(words.Plain(s), most)) }
	var out strings.Builder
	for _, line := range [...]string{
		"BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//feedgate//EN", "METHOD:PUBLISH", "BEGIN:VEVENT",
		"UID:" + shortHash(a.Feed, a.Findings[0].ID, stamp(a.At)) + "@feedgate",
		"DTSTAMP:" + stamp(a.At), "DTSTART:" + stamp(start), "DTEND:" + stamp(start.Add(30*time.Minute)),
		"SUMMARY:" + text("Review a Warning on "+a.Feed, 80),
		"DESCRIPTION:" + text(a.Findings[0].Message, 120) + `\n` + text(a.Command, 200),
		"END:VEVENT", "END:VCALENDAR",
	} {
		for len(line) > 75 { // folded by bytes, but not inside a character
			cut := 75
			for !utf8.RuneStart(line[cut]) {
				cut--
			}
			out.WriteString(line[:cut] + "\r\n")
			line = " " + line[cut:]
		}
		out.WriteString(line + "\r\n")
	}
	return out.String()
}
