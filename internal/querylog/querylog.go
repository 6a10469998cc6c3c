// Package querylog reads the record of what actually ran.
//
// [Read] streams a log in any of the known formats, and a [Digest] reduces the entries to
// distinct statements, each with who ran it, how often and when last. Literals are not kept.
package querylog

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"time"
)

// Marker is in the text, or is the tag or application name, of every query that the gate runs.
const Marker = "feedgate"

// An Entry is one line of a log.
type Entry struct {
	SQL                    string
	Original               string // the text that ran, if SQL only stands for it; such an entry repeats another, and adds no runs
	Writes                 string // the one table that it changed, if SQL does not say
	User, Database, Schema string
	Tag, Application       string
	At                     time.Time
	Runs                   int
	Line                   int
	Failed                 bool
	Unreadable             string // why SQL is not the whole statement

	project      string // that a job of BigQuery's ran in
	fromRedshift bool   // as the export's columns show
	extent       extent
}

// A Statement is all the runs of one statement by one consumer.
type Statement struct {
	SQL        string    `json:"sql"`
	Writes     string    `json:"writes,omitempty"`
	Consumer   string    `json:"consumer"`
	User       string    `json:"user,omitempty"`
	Database   string    `json:"database,omitempty"`
	Schema     string    `json:"schema,omitempty"`
	Unreadable string    `json:"unreadable,omitempty"`
	Runs       int       `json:"runs"`
	LastRun    time.Time `json:"last_run,omitzero"`
	Line       int       `json:"-"` // of its first run
}

// ID is the same for the same statement by the same consumer. It is stored, so its recipe may never change.
func (s Statement) ID() string {
	sum := sha256.Sum256([]byte(strings.Join([]string{s.SQL, s.Consumer, s.User, s.Database, s.Schema + s.Writes}, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// Hides says why the statement may read tables that what is left of its text does not name, or returns "".
func (s Statement) Hides() string {
	switch {
	case s.SQL == unprivileged, s.SQL == redacted, s.Unreadable == onlyAnID:
		return s.Unreadable
	case s.Unreadable == cutByRedshift, s.Unreadable == cutAccess, s.Unreadable == cutBySnowflake && !insertsValues.MatchString(s.SQL):
		return "the history has cut off a query by " + s.Consumer + ", whose end may read any table"
	}
	return ""
}

// insertsValues matches the one kind of statement that is often long, and whose end is only more rows.
var insertsValues = regexp.MustCompile(`(?i)^insert\s.*\bvalues\s*\(`)
