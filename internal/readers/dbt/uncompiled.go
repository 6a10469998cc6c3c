package dbt

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/manifests"
)

// dbt parse writes a manifest without compiled SQL, and dbt run -s one has it for that model alone.

var (
	silent    = regexp.MustCompile(`(?s)\{#.*?#\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}|\{%-?\s*(?:end)?snapshot\b.*?%\}`)
	reference = regexp.MustCompile(`\{\{-?\s*(?:this|(ref|source)\s*\(\s*(?:['"]([^'"]+)['"]\s*,\s*)?['"]([^'"]+)['"]\s*` +
		`(?:,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+)['"]?\s*)?\))\s*-?\}\}`)
	jinja = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	// plainJinja is what the resolver reads in full: each branch of an if, and a variable for a value.
	plainJinja = regexp.MustCompile(`^\{%-?\s*(?:if|elif|else|endif)\b|^\{\{-?\s*(?:env_)?var\s*\(`)
)

// fillIn gives SQL to each model that lacks it: its own text, if only names are missing from that, or else what dbt last compiled.
func (m manifest) fillIn(target string, d manifests.Dialect) {
	for id, n := range m.Nodes {
		if !n.isModel() || n.unreadable() != notCompiled {
			continue
		}
		n.Template = m.withRelations(n, d, 0)
		if !jinja.MatchString(n.Template) {
			n.Code = n.Template
		} else {
			n.Code = lastCompiled(target, n)
		}
		m.Nodes[id] = n
	}
}

// The limits on writing out ephemeral models within each other.
const (
	deepestEphemeral = 6
	longestEphemeral = 100_000
)

// withRelations writes out ref, source and this. Lines keep their numbers, down to the first ephemeral model.
func (m manifest) withRelations(n node, d manifests.Dialect, depth int) string {
	sql := silent.ReplaceAllStringFunc(n.Raw, func(tag string) string { return strings.Repeat("\n", strings.Count(tag, "\n")) })
	return reference.ReplaceAllStringFunc(sql, func(written string) string {
		parent, found := m.parent(n, reference.FindStringSubmatch(written))
		switch table := parent.table(d); {
		case found && table.Table != "":
			return d.QuoteName(table)
		case found && depth < deepestEphemeral:
			if inner := m.withRelations(parent, d, depth+1); len(inner) < longestEphemeral {
				return "(" + inner + "\n)"
			}
		}
		return written
	})
}

// parent finds what a match of reference stands for, among the nodes that n depends on.
func (m manifest) parent(n node, match []string) (parent node, found bool) {
	function, home, name, version := match[1], match[2], match[3], match[4]
	if function == "" {
		return n, true
	}
	matches := 0
	for _, id := range n.DependsOn.Nodes {
		p := m.node(id)
		isSource := function == "source" && p.Type == "source" && p.SourceName == home
		isModel := function == "ref" && p.Type != "source" && (home == "" || p.Package == home)
		if p.Name == name && (isSource || isModel) && (version == "" || p.modelName() == name+".v"+version) {
			parent, matches = p, matches+1
		}
	}
	return parent, matches == 1
}

// lastCompiled returns the SQL that an earlier run left under target, unless the model's source has changed since.
func lastCompiled(target string, n node) string {
	path := filepath.Join(target, "compiled", n.Package, filepath.FromSlash(n.File))
	compiled, err := os.Stat(path)
	if err != nil {
		return ""
	}
	for _, home := range []string{"..", filepath.Join("..", "dbt_packages", n.Package)} {
		sourcePath := filepath.Join(target, home, filepath.FromSlash(n.File))
		source, err := os.Stat(sourcePath)
		if err != nil || source.ModTime().After(compiled.ModTime()) {
			continue
		}
		if sql, _ := textfile.Read(path); keepsText(sql, n.Raw) {
			return sql
		}
	}
	return ""
}

var blockTag = regexp.MustCompile(`^\{%[-+]?\s*(?:(end\w+)|if\b|for\b|macro\b|call\b|set\s+\w+\s*-?%\})`)

// keepsText reports whether compiled SQL has, in order, all of a model's text that no Jinja could have left out.
// That guards against times of change that a copy has made meaningless.
func keepsText(compiled, raw string) bool {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	rest, raw := squeezed(compiled), silent.ReplaceAllString(raw, "{{ }}")
	tags, depth := jinja.FindAllString(raw, -1), 0
	for i, text := range jinja.Split(raw, -1) {
		if depth == 0 {
			var found bool
			if _, rest, found = strings.Cut(rest, squeezed(text)); !found {
				return false
			}
		}
		if i < len(tags) {
			if m := blockTag.FindStringSubmatch(tags[i]); m != nil && m[1] == "" {
				depth++
			} else if m != nil {
				depth--
			}
		}
	}
	return compiled != ""
}

// hasMacros reports whether a template may read columns that its text does not name.
func hasMacros(template string) bool {
	for _, tag := range jinja.FindAllString(template, -1) {
		if !plainJinja.MatchString(tag) {
			return true
		}
	}
	return false
}
