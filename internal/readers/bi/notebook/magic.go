package notebook

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/sql/script"
)

var (
	// Comments, and other magics such as %%time, may stand before one of SQL.
	cellMagic = regexp.MustCompile(`(?s)^(?:\s*(?:#|%%)[^\n]*\n)*?\s*(?:%%(?:\w*sql|bigquery)\b([^\n]*)|%sql[ \t]*\n)(.*)`)
	bareSQL   = regexp.MustCompile(`(?ims)^[ \t]*(?:select[ \t\n]+[^=.\s]|with\s+(?:recursive\s+)?\w+\s+as\s*\(|insert\s+into\s).*`)
	lineMagic = regexp.MustCompile(`(?m)^[ \t]*(?:[\w.]+[ \t]*=[ \t]*)?(?:%(\w+)|!)((?:[^\n\\]|\\.|\\\n)*)`)

	firstVerb  = regexp.MustCompile(`(?i)(?:^|\s)(\(?(?:select|with|create|insert|update|delete|merge|explain|call|copy)\b)`)
	wholeTable = regexp.MustCompile(`(?i)^\s*table\s+[\w".]+[\s;]*$`)
	resultTo   = regexp.MustCompile(`^\s*\w+\s*=?\s*<<`)
	saves      = regexp.MustCompile(`(?:--save|-S)[ =](\w+)`)
	fromFile   = regexp.MustCompile(`(?:^|\s)(?:--file|-f)[ =]`)
	plotted    = regexp.MustCompile(`(?:--table|-t)[ =]([\w."]+)`)
	reference  = regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}|\$?\{(\w+)\}|\$(\w+)`)
)

// cellMagic reports whether the cell is one of SQL.
func (n *notebook) cellMagic(source string) bool {
	m := cellMagic.FindStringSubmatch(source)
	if m != nil {
		n.magic(m[1], resultTo.ReplaceAllString(m[2], ""))
	}
	return m != nil
}

// withoutLineMagics reads those of SQL, and returns the code around them.
func (n *notebook) withoutLineMagics(source string) string {
	return lineMagic.ReplaceAllStringFunc(source, func(line string) string {
		m := lineMagic.FindStringSubmatch(line)
		switch table := plotted.FindStringSubmatch(m[2]); {
		case m[1] == "sql":
			n.magic(strings.ReplaceAll(m[2], "\\\n", "\n"), "")
		case m[1] == "sqlplot" || m[1] == "sqlcmd":
			if table != nil {
				n.run("SELECT * FROM " + table[1])
			}
		case m[1] == "" && !strings.HasPrefix(strings.TrimSpace(line), "!"), m[1] == "s": // within a string, most likely
			return line
		case strings.Contains(m[2], "%sql "): // under %time
			return n.withoutLineMagics(m[2])
		case m[1] == "time" || m[1] == "timeit" || slices.ContainsFunc(tokenize(m[2]), token.isSQL): // as in !psql -c "…"
			return m[2]
		default:
			_, sql := cutAtVerb(m[2]) // after a magic that is not known
			n.run(sql)
		}
		return ""
	})
}

// cutAtVerb divides a magic's line into its options and any SQL.
func cutAtVerb(line string) (options, sql string) {
	if wholeTable.MatchString(line) {
		return "", line
	}
	if at := firstVerb.FindStringSubmatchIndex(line); at != nil {
		return line[:at[2]], line[at[2]:]
	}
	return line, ""
}

// runBare accounts for SQL that stands outside any string, as under a cell magic that is not known.
func (n *notebook) runBare(source string, tokens []token) {
	var outside []string
	for _, t := range tokens {
		if t.kind != literal {
			outside = append(outside, t.text)
		}
	}
	if bareSQL.MatchString(strings.Join(outside, " ")) {
		n.run(bareSQL.FindString(source))
	}
}

// magic takes its first line for options and a connection string, as far as any SQL that starts there.
func (n *notebook) magic(first, rest string) {
	first, rest = n.withVariables(first), n.withVariables(rest)
	options, sql := cutAtVerb(first)
	if sql != "" {
		sql += "\n"
	}
	sql += rest
	if m := saves.FindStringSubmatch(options); m != nil {
		n.snippets = append(n.snippets, snippet{m[1], sql})
		if strings.Contains(options, "--no-execute") {
			sql = "SELECT 1 FROM " + m[1]
		}
	}
	whole := strings.TrimSpace(first + rest)
	isVariable := whole != "" && reference.FindString(whole) == whole && whole[0] == '{'
	if !readsTables.MatchString(sql) && (isVariable || fromFile.MatchString(options)) {
		n.lack("a magic's SQL is in a file, or in a variable that cannot be followed")
		return
	}
	n.runCell(sql)
}

func (n *notebook) withVariables(text string) string {
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		m := reference.FindStringSubmatch(written)
		if v := n.use(m[1] + m[2] + m[3]); v != nil && !strings.Contains(v.text, "://") {
			return v.text
		}
		return written
	})
}

// A snippet is a query that JupySQL has saved under a name, which later ones use as a table's.
type snippet struct{ name, sql string }

func (n *notebook) withSnippets(sql string) string {
	var tables, names []string
	named := script.MentionsInText(sql)
	for _, s := range slices.Backward(n.snippets) {
		if s.sql != sql && named.Has(s.name) && !slices.Contains(names, s.name) {
			names = append(names, s.name)
			tables = slices.Insert(tables, 0, s.name+" AS "+artefact.QueryIn(artefact.Connection{}, s.sql).From)
			named = named.With(s.sql)
		}
	}
	if tables == nil {
		return sql
	}
	return "WITH " + strings.Join(tables, ", ") + " SELECT * FROM " + artefact.QueryIn(artefact.Connection{}, sql).From + " t"
}
