package manifests

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/words"
)

// hiddenDDL refuses what may change columns out of sight: a block, or a misspelled CREATE.
func hiddenDDL(s script.Statement) error {
	m := s.Mentions()
	if !m.Has("table") {
		return nil
	}
	changes := m.Has("create") || m.Has("column") || (m.Has("alter") || m.Has("drop")) && !m.Has("constraint") && !m.Has("owner")
	if s.Class == script.Block && (changes || changedWithin(s.Text) != nil) {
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
	comment    = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/`)
	tableDDL   = regexp.MustCompile(`(?i)\b(alter|drop)\s+table\s+(?:if\s+exists\s+)?(?:only\s+)?([^\s;]+)([^;]*)`)
	actionVerb = regexp.MustCompile(`(?i)(?:^|,)\s*(?:add|drop|alter|rename|modify|change)\s+(\w*)`)

	besidesColumns = dialect.WordsOf("constraint primary foreign unique check index key fulltext spatial partition")
)

// changedWithin names, as they are written, the tables that the DDL within some code drops, or whose columns it alters.
func changedWithin(code string) (tables []string) {
	isOfColumn := func(action []string) bool { return !besidesColumns[strings.ToLower(action[1])] }
	for _, m := range tableDDL.FindAllStringSubmatch(words.OneLine(comment.ReplaceAllString(code, " ")), -1) {
		if strings.EqualFold(m[1], "drop") || slices.ContainsFunc(actionVerb.FindAllStringSubmatch(m[3], -1), isOfColumn) {
			tables = append(tables, strings.TrimRight(m[2], "',"))
		}
	}
	return tables
}

// calledDDL refuses the call of a routine that changes one of the tables.
func (b *schemaBuilder) calledDDL(s script.Statement) error {
	isKnown := func(written string) bool {
		name, err := ParseName(written, b.dialect)
		return err == nil && b.find(name.Parts()) >= 0
	}
	named := s.Mentions()
	for _, d := range b.definitions {
		if named.Has(d.Name.Table) && slices.ContainsFunc(changedWithin(d.SQL), isKnown) {
			return problem.New("%s may change tables, and cannot be followed", d.Name).Try(compareDumps)
		}
	}
	return nil
}

var replaceTable = regexp.MustCompile(`(?i)^replace\s+table\s`)

// disguisedDDL refuses what would pass for a write or a setting.
func disguisedDDL(s script.Statement) error {
	switch {
	case s.Verb == "replace" && replaceTable.MatchString(s.Normalized()):
		return problem.New("REPLACE TABLE cannot be followed").Try("write CREATE OR REPLACE TABLE")
	case s.Verb == "set" && changedWithin(s.Text) != nil: // which MySQL goes on to PREPARE
		return problem.New("the SQL in a variable may change tables, and cannot be followed").Try(compareDumps)
	}
	return nil
}

var verbAndObject = regexp.MustCompile(`(?i)^(?:create|alter|drop)\s+(?:or\s+replace\s+)?([^\s(;]+)`)

// misspelledDDL refuses what looks like a statement on some other kind of object, only because TABLE is mistyped or left out.
func misspelledDDL(s script.Statement) error {
	text := s.Normalized()
	m := verbAndObject.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	word := strings.ToLower(m[1])
	isMistyped := word != "table" && problem.Distance(word, "table") <= 2
	isLeftOut := s.Verb == "alter" && columnChangeNext.MatchString(text[len(m[0]):])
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
