package querylog

import (
	"bytes"
	"io"
	"regexp"
	"strings"
)

// The prefix of a stderr line is configurable, so its parts are picked out wherever they stand.
var (
	prefixTime    = regexp.MustCompile(`\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?(?: [A-Z]{3,4}\b| ?[+-]\d\d)?`)
	prefixSession = regexp.MustCompile(`\[(\d+)`)
	prefixUser    = regexp.MustCompile(`user=([^, ]*)|([^\s:\[\]]+)@[^\s:]`)
)

// A stderrReader joins the lines of each of the server's messages.
type stderrReader struct {
	server     *serverLog
	afterError bool

	// The message that is being read.
	prefix, severity string
	text             []byte
	line             int
}

func readStderr(in io.Reader, add func(Entry)) error {
	r := stderrReader{server: newServerLog(add)}
	err := eachLine(in, func(line []byte, n int) error {
		r.addLine(line, n)
		return nil
	})
	r.endMessage()
	r.server.flush()
	return err
}

func (r *stderrReader) addLine(line []byte, n int) {
	head, text, startsMessage := bytes.Cut(line, []byte(":  "))
	if !startsMessage || line[0] == '\t' {
		r.text = append(r.text, '\n')
		r.text = append(r.text, bytes.TrimPrefix(line, []byte("\t"))...)
		return
	}
	r.endMessage()
	severityStart := bytes.LastIndexFunc(head, func(c rune) bool { return c < 'A' || c > 'Z' }) + 1
	r.prefix = string(head[:severityStart])
	r.severity = string(head[severityStart:])
	r.text = append(r.text[:0], text...)
	r.line = n
	switch r.severity {
	case "ERROR", "LOG", "WARNING":
		r.afterError = r.severity == "ERROR"
	}
}

func (r *stderrReader) endMessage() {
	var message record
	switch {
	case r.severity == "LOG":
		message = record{fieldSeverity: "LOG", fieldMessage: string(withoutState(r.text))}
	case r.severity == "STATEMENT" && r.afterError: // it also follows notices, such as of a temporary file
		message = record{fieldSeverity: "ERROR", fieldSQL: string(r.text)}
	default:
		return
	}
	readPrefix(r.prefix, &message)
	r.server.message(&message, r.line)
}

// withoutState cuts the SQLSTATE that verbose logs put first. That of a logged statement is always success.
func withoutState(message []byte) []byte { return bytes.TrimPrefix(message, []byte("00000: ")) }

func readPrefix(prefix string, r *record) {
	r[fieldTime] = prefixTime.FindString(prefix)
	if m := prefixSession.FindStringSubmatch(prefix); m != nil {
		r[fieldSession] = m[1]
	}
	if strings.ContainsAny(prefix, "@=") {
		if m := prefixUser.FindStringSubmatch(prefix); m != nil {
			r[fieldUser] = m[1] + m[2]
		}
	}
}
