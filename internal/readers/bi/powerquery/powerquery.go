// Package powerquery traces the steps of Power Query's language, M, back to the columns of a database. Start with [Section].
//
// It runs nothing. A step that names a column reads it, since a refresh fails without it.
// A step that is not known may read any column of the tables that it is given.
package powerquery

import (
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/manifests"
)

// A Section is queries and parameters that may use each other.
type Section struct {
	Names []string

	dialect manifests.Dialect
	members map[string]member
	used    map[string]bool // by another
}

type member struct {
	expr *expr
	text string
	err  error
}

// NewSection has no queries yet.
func NewSection(d manifests.Dialect) *Section {
	return &Section{dialect: d, members: map[string]member{}, used: map[string]bool{}}
}

// Define adds a query. One that cannot be parsed is a gap for those that use it.
func (s *Section) Define(name, text string) {
	e, err := parse(text)
	s.Names, s.members[name] = append(s.Names, name), member{e, text, err}
}

var sectionHead = regexp.MustCompile(`^section\s+[^;]*;`)

// DefineAll adds the queries of a section document, as a workbook has it.
func (s *Section) DefineAll(document string) error {
	p := parser{text: document}
	if p.match(sectionHead) == "" {
		p.fail()
	}
	for p.skip(); p.at < len(document); p.skip() {
		if p.take("[") {
			p.bindings(recordLiteral, fieldName, "]")
		}
		p.take("shared")
		name := p.name(plainName)
		p.expect("=")
		s.Names, s.members[name] = append(s.Names, name), member{expr: p.expression()}
		p.expect(";")
	}
	return p.err
}

// IsUsed reports whether a query that has been traced uses this one.
func (s *Section) IsUsed(name string) bool { return s.used[name] }

// A Tracer follows queries, and notes what their steps read.
type Tracer struct {
	*Section
	reads        *artefact.Reads
	shared       *scope
	steps, depth int
}

// Tracer returns one that follows each query once.
func (s *Section) Tracer(reads *artefact.Reads) *Tracer {
	return &Tracer{Section: s, reads: reads, shared: &scope{bindings: map[string]*binding{}}}
}

// Query returns where the columns of a query's result come from.
func (t *Tracer) Query(name string) artefact.Table {
	t.steps = 0
	return t.table(t.member(name)).Table
}

var tableNamed = regexp.MustCompile(`(?i)\b(?:item|name)\s*=\s*"([^"]+)"|\b(?:from|join)\s+(?:\S+\.)?[\["]*(\w+)`)

func (t *Tracer) member(name string) value {
	m, isDefined := t.members[name]
	switch {
	case !isDefined:
		return value{text: name, isMissing: !strings.Contains(name, ".") && !strings.HasPrefix(name, "#")}
	case m.err != nil:
		t.reads.Lack(artefact.Connection{}, m.err.Error())
		for _, named := range tableNamed.FindAllStringSubmatch(m.text, -1) {
			t.reads.Doubt(m.err.Error(), artefact.TableIn(artefact.Connection{}, "", named[1]+named[2], t.dialect))
		}
		return value{kind: outside}
	case t.shared.bindings[name] == nil:
		t.shared.bindings[name] = &binding{expr: m.expr}
	}
	return t.force(t.shared.bindings[name], nil)
}
