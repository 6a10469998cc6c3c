package script

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

// BenchmarkShare reports how much of other people's SQL parses. docs/benchmarks.md says how to run it.
//
// $BENCH_SQL has a folder of .sql files for each dialect. With $BENCH_STATEMENTS, the statements that count are written
// there, one JSON list for each dialect, so that another parser can be given the same.
func BenchmarkShare(b *testing.B) {
	if os.Getenv("BENCH_SQL") == "" {
		b.Skip("BENCH_SQL names no folder")
	}
	b.ReportMetric(0, "ns/op")
	for _, name := range dialect.Names() {
		statements := statementsThatRead(b, name)
		parsed := 0
		for _, text := range statements {
			if fault := firstFault(Reading{Text: text, dialect: dialect.Of(name)}.Steps()); fault != "" {
				b.Logf("%s: %s", name, fault)
			} else {
				parsed++
			}
		}
		b.Logf("%s: %d of %d", name, parsed, len(statements))
		b.ReportMetric(100*float64(parsed)/float64(max(len(statements), 1)), "%"+name)
		if folder := os.Getenv("BENCH_STATEMENTS"); folder != "" {
			list, _ := json.Marshal(statements)
			if err := os.WriteFile(filepath.Join(folder, name+".json"), list, 0o600); err != nil {
				b.Fatal(err)
			}
		}
	}
}

var (
	readingWords  = regexp.MustCompile(`(?i)\b(select|update|delete|merge|insert)\b`)
	otherLanguage = regexp.MustCompile(`(?i)\blanguage\s+'?(java|python|scala|c\b|internal|plpython|plperl|plv8|pltcl)`)
)

// statementsThatRead returns the queries, writes, copies and views, and the code in SQL that has any.
func statementsThatRead(b *testing.B, name string) (texts []string) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("BENCH_SQL"), name, "*.sql"))
	for _, file := range files {
		sql, err := os.ReadFile(file)
		if err != nil {
			b.Fatal(err)
		}
		for _, reading := range Readings(string(sql), dialect.Of(name)) {
			for _, s := range Split(reading.Text, dialect.Of(name)) {
				isCode := s.Class == Query || s.Class == Routine || s.Class == Attached || s.Class == Block
				movesRows := s.Class == View || s.Class == Build || s.Class == Write || s.Class == Export
				if movesRows || isCode && readingWords.MatchString(s.Text) && !otherLanguage.MatchString(s.Text) {
					texts = append(texts, s.Text)
				}
			}
		}
	}
	return texts
}

func firstFault(steps []Step) string {
	for _, step := range steps {
		switch step.Class {
		case Inert, Setting, Alter, Routine, Attached, Block:
			if step.Unreadable == "" {
				continue
			}
		}
		if step.Unreadable != "" {
			return fmt.Sprintf("%s: %.100q", step.Unreadable, step.Text)
		}
		if _, err := step.Parse(); err != nil && !step.Guessed {
			return fmt.Sprintf("%s: %q", err, step.Text[max(0, err.Offset-60):min(len(step.Text), err.Offset+40)])
		}
	}
	return ""
}
