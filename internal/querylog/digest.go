// Package querylog reads the record of what actually ran.
//
// [Read] streams a log in any of the known formats, and a [Digest] boils the entries down to
// distinct statements, each with who ran it, how often and when last. Literals are not kept.
package querylog

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/sqlparse"
)

// Marker is in the text, or is the tag or application name, of every query that the gate runs.
const Marker = "feedgate"

// An Entry is one line of a log.
type Entry struct {
	SQL                    string
	Original               string // the text that ran, if SQL only stands for it; such an entry repeats another, and adds no runs
	User, Database, Schema string
	Tag, Application       string
	At                     time.Time
	Runs                   int
	Line                   int
	Failed                 bool
	Unreadable             string // why SQL is not the whole statement
}

// A Statement is all the runs of one statement by one consumer.
type Statement struct {
	SQL        string    `json:"sql"`
	Consumer   string    `json:"consumer"`
	User       string    `json:"user,omitempty"`
	Database   string    `json:"database,omitempty"`
	Schema     string    `json:"schema,omitempty"`
	Unreadable string    `json:"unreadable,omitempty"`
	Runs       int       `json:"runs"`
	LastRun    time.Time `json:"last_run,omitzero"`
	Line       int       `json:"-"` // of its first run
}

// A Filter leaves entries out.
type Filter struct {
	Users   []string // names or patterns, in any case
	Queries []Pattern
}

// A Pattern is a test of a statement's text, and how the policy wrote it.
type Pattern struct {
	Text    string
	Matches func(string) bool
}

// Reason says why a statement is left out, or returns "".
func (f Filter) Reason(user, sql string) string {
	for _, pattern := range f.Users {
		if matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(user)); matched && user != "" {
			return "by the user " + user
		}
	}
	for _, p := range f.Queries {
		if p.Matches(sql) {
			return "matching " + p.Text
		}
	}
	return ""
}

// A Summary is what a digest has gathered.
type Summary struct {
	Statements []Statement
	LeftOut    map[string]int // runs, by reason
	Newest     time.Time
}

// A Digest gathers entries.
type Digest struct {
	Summary
	dialect sqlparse.Dialect
	filter  Filter
	shapes  map[string]int // a normalized text, and the last statement that has it; -1 if it reads nothing
	earlier []int          // for each statement, the one before it with the same text, or -1
	buffer  []byte
}

// NewDigest returns an empty digest.
func NewDigest(d sqlparse.Dialect, f Filter) *Digest {
	return &Digest{Summary: Summary{LeftOut: map[string]int{}}, dialect: d, filter: f, shapes: map[string]int{}}
}

// Add takes in an entry.
func (d *Digest) Add(e Entry) {
	text := cmp.Or(e.Original, e.SQL)
	if e.Original != "" {
		e.Runs = 0
	}
	own := strings.Contains(text, "/* "+Marker+" */") || e.Tag == Marker || e.Application == Marker
	if e.At.After(d.Newest) && !own { // the gate's own checks say nothing of how fresh the log is
		d.Newest = e.At
	}
	reason := d.filter.Reason(e.User, text)
	switch {
	case own:
		reason = "by the gate itself"
	case e.Failed:
		reason = "that failed"
	}
	if reason != "" {
		d.LeftOut[reason] += e.Runs
		return
	}
	d.buffer = sqlparse.Normalize(d.buffer[:0], e.SQL, d.dialect)
	last, seen := d.shapes[string(d.buffer)]
	s := Statement{Consumer: consumerName(e), User: e.User, Database: e.Database, Schema: e.Schema, Unreadable: e.Unreadable}
	switch {
	case seen && last < 0:
		return
	case seen:
		s.SQL = d.Statements[last].SQL
	default:
		if s.SQL, last = string(d.buffer), -1; !d.mayRead(s.SQL) {
			if len(d.shapes) < 1<<16 { // prepared statements and savepoints can be endlessly various
				d.shapes[s.SQL] = -1
			}
			return
		}
	}
	i := last
	for i >= 0 && !sameRunner(&d.Statements[i], &s) {
		i = d.earlier[i]
	}
	if i < 0 {
		// The entry's strings are slices of a whole line, which must not be kept alive.
		previous := &Statement{}
		if n := len(d.Statements); n > 0 {
			previous = &d.Statements[n-1]
		}
		s.Consumer, s.User = detach(s.Consumer, previous.Consumer), detach(s.User, previous.User)
		s.Database, s.Schema, s.Line = detach(s.Database, previous.Database), detach(s.Schema, previous.Schema), e.Line
		i, d.Statements, d.earlier = len(d.Statements), append(d.Statements, s), append(d.earlier, last)
		d.shapes[s.SQL] = i
	}
	if d.Statements[i].Runs += e.Runs; e.At.After(d.Statements[i].LastRun) {
		d.Statements[i].LastRun = e.At
	}
}

// detach returns a copy of s, which is kept itself if they are equal.
func detach(s, kept string) string {
	if s == kept {
		return kept
	}
	return strings.Clone(s)
}

func sameRunner(a, b *Statement) bool {
	return a.Consumer == b.Consumer && a.User == b.User && a.Database == b.Database && a.Schema == b.Schema && a.Unreadable == b.Unreadable
}

func (d *Digest) mayRead(sql string) bool {
	return slices.ContainsFunc(sqlparse.Split(sql, d.dialect), func(s sqlparse.Statement) bool {
		return s.Class != sqlparse.Inert && s.Class != sqlparse.Setting && s.Class != sqlparse.Alter && s.Class != sqlparse.CreateTable
	})
}
