package grafana

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
)

var macro = regexp.MustCompile(`\$__(time|unixEpoch)(\w*)\(`)

// withoutMacros writes Grafana's macros as SQL that reads the same columns. One that is not known stays, and is a gap.
func withoutMacros(sql string) string {
	var out strings.Builder
	for {
		m := macro.FindStringSubmatchIndex(sql)
		if m == nil {
			return out.String() + sql
		}
		column, length := firstArgument(sql[m[1]:])
		written := sql[m[0] : m[1]+length]
		switch sql[m[4]:m[5]] {
		case "From", "To", "NanoFrom", "NanoTo":
			written = "'0'"
		case "Filter", "NanoFilter":
			written = "(" + column + ") > '0'"
		case "Group":
			written = "(" + column + ")"
		case "", "Epoch", "GroupAlias":
			written = "(" + column + ") AS time"
		}
		out.WriteString(sql[:m[0]] + written)
		sql = sql[m[1]+length:]
	}
}

// firstArgument also returns the length of all the arguments, with their closing bracket.
func firstArgument(text string) (first string, length int) {
	depth, end := 0, -1
	for i, c := range []byte(text) {
		switch {
		case c == '(':
			depth++
		case c == ',' && depth == 0 && end < 0:
			end = i
		case c == ')' && depth > 0:
			depth--
		case c == ')' && end < 0:
			return text[:i], i + 1
		case c == ')':
			return text[:end], i + 1
		}
	}
	return text, len(text)
}

type variable struct {
	options []string // all that it can be, if that is known
	current string
	isValue bool // Grafana quotes it, or it is a span of time
}

type variables map[string]variable

func variablesOf(dashboard *artefact.Node) variables {
	all := variables{}
	for _, n := range slices.Concat(dashboard.Items("templating", "list"), dashboard.Items("variables")) {
		kind := strings.TrimSuffix(strings.ToLower(cmp.Or(n.Text("type"), n.Text("kind"))), "variable")
		n = cmp.Or(n.Get("spec"), n)
		v := variable{current: n.Text("current", "value")}
		v.isValue = kind == "interval" || n.Text("multi") == "true" || n.Text("includeAll") == "true"
		switch kind {
		case "constant":
			v.options = []string{n.Text("query")}
		case "custom":
			v.options = optionsOf(n)
		}
		all[n.Text("name")] = v
	}
	return all
}

func optionsOf(custom *artefact.Node) (options []string) {
	for option := range strings.SplitSeq(strings.ReplaceAll(custom.Text("query"), `\,`, "\x00"), ",") {
		label, value, _ := strings.Cut(strings.ReplaceAll(option, "\x00", ","), " : ")
		options = append(options, strings.TrimSpace(cmp.Or(value, label)))
	}
	for _, option := range custom.Items("options") {
		options = append(options, option.Text("value"))
	}
	return artefact.Distinct(slices.DeleteFunc(options, func(o string) bool { return o == "" || o == "$__all" }))
}

// reference matches a variable, or a string or comment, in which one can do no more than give a value.
var (
	reference = regexp.MustCompile(`'[^']*'|--[^\n]*|\$\{([\w.]+)(?::([^}]*))?\}|\$(\w+)\(?|\[\[(\w+)(?::(\w+))?\]\]`)
	// In these places a template could be any SQL to the resolver, and is not.
	bareAlias = regexp.MustCompile(`(?i)\)\s+(\w+\$\{\w+\}\w*\s*(?:,|\bfrom\b))`)
	bareList  = regexp.MustCompile(`(?i)(like\s+(?:all|any))\s+(\$\{\w+\})`)
	isNumber  = regexp.MustCompile(`^-?[\d.]+$`)
)

// expand returns the SQL under each option of its variables. One whose options only the database knows stays a template.
func (all variables) expand(sql string) []string {
	var listed, usual []artefact.Choice
	sql = reference.ReplaceAllStringFunc(sql, func(written string) string {
		m := reference.FindStringSubmatch(written)
		name, format := cmp.Or(m[1], m[3], m[4]), cmp.Or(m[2], m[5])
		v, isDefined := all[name]
		template := "${" + name + "}"
		switch isQuoted := format == "sqlstring" || format == "singlequote" || v.isValue && format == ""; {
		case name == "" || strings.HasSuffix(written, "(") && !isDefined:
			return written
		case strings.HasPrefix(name, "__"), isQuoted, v.options == nil && isNumber.MatchString(v.current):
			template = "1"
		case v.options != nil:
			listed = append(listed, artefact.Choice{Template: template, Options: v.options})
		case v.current != "" && v.current != "$__all":
			usual = append(usual, artefact.Choice{Template: template, Options: []string{v.current}})
		}
		if strings.HasSuffix(written, "(") {
			return template + "("
		}
		return template
	})
	sql = bareList.ReplaceAllString(bareAlias.ReplaceAllString(sql, ") AS $1"), "$1 ($2)")
	once := func(a, b artefact.Choice) bool { return a.Template == b.Template }
	slices.SortFunc(listed, func(a, b artefact.Choice) int { return strings.Compare(a.Template, b.Template) })
	variants := artefact.Variants(sql, slices.CompactFunc(listed, once))
	return artefact.Distinct(append(variants, artefact.Variants(variants[0], usual)...))
}
