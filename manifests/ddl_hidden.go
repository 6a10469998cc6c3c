package manifests

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
)

// hiddenDDL refuses what may change columns out of sight: a block, or a misspelled CREATE.
func hiddenDDL(s script.Statement) error {
	m := s.Mentions()
	if !m.Has("table") {
		return nil
	}
	changes := m.Has("create") || m.Has("column") || (m.Has("alter") || m.Has("drop")) && !m.Has("constraint") && !m.Has("owner")
	if s.Class == script.Block && (changes || altersColumns(s.Text)) {
		return problem.New("%s may change tables, and cannot be followed", blockName(s)).Try(compareDumps)
	}
	if s.Class == script.Block {
		return nil
	}
	if _, err := s.Parse(); err != nil {
		return err
	}
	if s.Verb == "alter" || s.Verb == "drop" {
		return problem.New("a query or a write runs on from this statement").Try("end the statement with a semicolon")
	}
	return nil
}

const compareDumps = "compare dumps or live catalogues instead"

var (
	// tableAction has, as its group, the word after the verb of an action of ALTER TABLE.
	tableAction = regexp.MustCompile(`(?i)(?:\balter\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?\S+\s|,)\s*` +
		`(?:add|drop|alter|rename|modify|change)\s+(\w*)`)
	besidesColumns = dialect.WordsOf("constraint primary foreign unique check index key fulltext spatial partition")
)

func altersColumns(sql string) bool {
	isOfColumn := func(action []string) bool { return !besidesColumns[strings.ToLower(action[1])] }
	return slices.ContainsFunc(tableAction.FindAllStringSubmatch(sql, -1), isOfColumn)
}

// calledDDL refuses the call of a procedure that alters columns.
func (b *schemaBuilder) calledDDL(s script.Statement) error {
	if s.Verb != "call" {
		return nil
	}
	for _, d := range b.definitions {
		if s.Mentions().Has(d.Name.Table) && altersColumns(d.SQL) {
			return problem.New("%s may change tables, and cannot be followed", d.Name).Try(compareDumps)
		}
	}
	return nil
}

// includedDDL refuses a client's command to run a file, unless that is among the scripts.
func (b *schemaBuilder) includedDDL(s script.Statement) error {
	words := strings.Fields(s.Text)
	file := filepath.Base(strings.Trim(words[len(words)-1], `'";`))
	if slices.ContainsFunc(b.scripts, func(given Script) bool { return filepath.Base(given.File) == file }) {
		return nil
	}
	return problem.New("this runs %s, which may change tables", file).Try("give a folder that has that file too, or a dump")
}

var replaceTable = regexp.MustCompile(`(?i)^replace\s+table\s`)

// disguisedDDL refuses what would pass for a write or a setting.
func disguisedDDL(s script.Statement) error {
	switch {
	case s.Verb == "replace" && replaceTable.MatchString(s.Text):
		return problem.New("REPLACE TABLE cannot be followed").Try("write CREATE OR REPLACE TABLE")
	case s.Verb == "set" && s.Mentions().Has("table") && altersColumns(s.Text): // which MySQL goes on to PREPARE
		return problem.New("the SQL in a variable may change tables, and cannot be followed").Try(compareDumps)
	}
	return nil
}

var verbAndObject = regexp.MustCompile(`(?i)^(?:create|alter|drop)\s+(?:or\s+replace\s+)?([^\s(;]+)`)

// misspelledDDL refuses what looks like a statement on some other kind of object, only because TABLE is mistyped or left out.
func misspelledDDL(s script.Statement) error {
	m := verbAndObject.FindStringSubmatch(s.Text)
	if m == nil {
		return nil
	}
	word := strings.ToLower(m[1])
	isMistyped := word != "table" && problem.Distance(word, "table") <= 2
	isLeftOut := s.Verb == "alter" && columnChangeNext.MatchString(s.Text[len(m[0]):])
	if isMistyped || isLeftOut {
		return problem.New("%s is no kind of object", m[1]).Try("did you mean %s TABLE?", strings.ToUpper(s.Verb))
	}
	return nil
}

var columnChangeNext = regexp.MustCompile(`(?i)^\s+(add|drop|alter|rename|modify|change)\s+column\b`)

func blockName(s script.Statement) string {
	if s.Verb == "do" {
		return "a DO block"
	}
	return "a block"
}
