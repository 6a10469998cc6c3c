// Package notebook reads the SQL in Jupyter's notebooks, and in those that Databricks exports as source: in magics, in SQL cells,
// and in the strings of the code. Start with [Provider].
// It runs nothing, and never looks at outputs.
package notebook

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Provider reads notebooks.
type Provider struct{}

var signs = regexp.MustCompile(`^\s*\{\s*"cells"\s*:\s*\[\s*\{[^\[]*"cell_type"`)

// Claims implements [artefact.Provider].
func (Provider) Claims(name, head string) bool {
	return artefact.HasEnding(name, ".ipynb") || signs.MatchString(head) || IsSource(name, head)
}

// Read implements [artefact.Provider].
func (Provider) Read(files []artefact.File, d manifests.Dialect) (found artefact.Found) {
	for _, f := range files {
		if artefact.HasEnding(f.Name, ".sql") || artefact.HasEnding(f.Name, CodeEndings...) {
			found.Join(readSourceFile(f, d))
			continue
		}
		root, err := f.Tree()
		if err == nil && !root.Get("cells").IsList() {
			err = errors.New("it has no cells; save it in version 4 of the format")
		}
		if !found.Failed(f, err) {
			found.Add(read(f.Name, root, d)...)
		}
	}
	return found
}

// A notebook is one as its cells are read in order.
type notebook struct {
	reader    artefact.Reader
	dialect   manifests.Dialect
	variables map[string]*variable
	assigned  []*variable
	snippets  []snippet
	uses      []string // the USE statements so far, which say where later names are
	queries   []artefact.Query
}

func newNotebook(reader artefact.Reader, d manifests.Dialect) *notebook {
	return &notebook{reader: reader, dialect: d, variables: map[string]*variable{}}
}

func read(file string, root *artefact.Node, d manifests.Dialect) []artefact.Query {
	author := root.Get("metadata", "authors").Item(0)
	n := newNotebook(artefact.Reader{
		Name: cmp.Or(titleOf(root), artefact.Stem(file)), Kind: lineage.Notebook, File: file,
		Owner: cmp.Or(author.Text("name"), author.Text()),
	}, d)
	usual := cmp.Or(root.Text("metadata", "kernelspec", "language"), root.Text("metadata", "language_info", "name"))
	for _, cell := range root.Items("cells") {
		source := strings.Join(cell.Texts("source"), "")
		n.reader.Line = cell.Get("source").Line()
		language := cmp.Or(cell.Text("metadata", "language"), cell.Text("metadata", "vscode", "languageId"), usual)
		switch {
		case cell.Text("cell_type") != "code", n.cellMagic(source):
		case strings.EqualFold(language, "sql"):
			n.runCell(source)
		default:
			n.code(n.withoutLineMagics(source))
		}
	}
	n.runUnused()
	return artefact.Distinct(n.queries)
}

var heading = regexp.MustCompile(`^\s*#\s+(.*\S)`)

// titleOf returns the heading that a notebook starts with, if it does.
func titleOf(root *artefact.Node) string {
	first := root.Get("cells").Item(0)
	if m := heading.FindStringSubmatch(strings.Join(first.Texts("source"), "")); m != nil && first.Text("cell_type") == "markdown" {
		return m[1]
	}
	return ""
}

// readsTables matches a text with a statement that can read a column. Others are left out, as one may hold a password.
var readsTables = regexp.MustCompile(`(?is)(^|[;\n])[\s(]*(/\*.*?\*/\s*)?(select\s.*\bfrom\b|with\s.*\bas\b.*\bselect\b|` +
	`(create|insert|copy|explain)\s.*\bselect\s.*\bfrom\b|update\s+\S+\s.*\bset\b|delete\s+from\b|merge\s+into\b|call\s+[\w.]+\()`)

// run reports whether the text is SQL.
func (n *notebook) run(sql string) bool {
	isSQL := readsTables.MatchString(sql)
	if isSQL {
		n.keep(sql)
	}
	return isSQL
}

// runCell is for a cell of SQL. Of one that starts in an unusual way, it keeps the statements that read, without their literals:
// a setting, a credential or a connection string may stand among them.
func (n *notebook) runCell(sql string) {
	if n.run(sql) {
		return
	}
	for _, s := range script.Split(sql, dialect.Of(n.dialect)) {
		if _, err := s.Parse(); err == nil && (s.Class == script.Query || s.Class == script.Export) {
			n.keep(s.Normalized())
		}
	}
}

// runIfItReads is for a text that is known to be SQL, and so may start in any way.
func (n *notebook) runIfItReads(sql string) {
	reads := func(s script.Statement) bool {
		reading := []script.Class{script.Query, script.View, script.Build, script.Write, script.Export, script.Block}
		return slices.Contains(reading, s.Class) || s.Copies() != nil
	}
	if slices.ContainsFunc(script.Split(sql, dialect.Of(n.dialect)), reads) {
		n.keep(sql)
	}
}

func (n *notebook) keep(sql string) {
	n.queries = append(n.queries, n.reader.Runs(artefact.Connection{}, strings.Join(n.uses, "")+n.withSnippets(secret.StripSQL(sql))))
}

// useStatement is strict, since a message may start with the word too.
var useStatement = regexp.MustCompile(`(?im)^[ \t]*(use[ \t]+(?:(?:catalog|schema|database)[ \t]+)?` +
	`(?:[\w.\x60$-]|\{+[^{}\n]*\}+)+)[ \t]*(?:$|--)`)

func (n *notebook) followUse(sql string) {
	for statement := range strings.SplitSeq(sql, ";") {
		for _, m := range useStatement.FindAllStringSubmatch(statement, -1) {
			n.uses = append(n.uses, m[1]+"; ")
		}
	}
}

func (n *notebook) lack(reason string) {
	n.queries = append(n.queries, n.reader.Lacks(artefact.Connection{}, reason))
}
