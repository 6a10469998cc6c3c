package powerbi

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// An entry is a line of TMDL, with those that are indented under it: an object such as "column Total = …", or a property.
type entry struct {
	key, name, value string
	line, indent     int
	children         []*entry
}

func (e *entry) all(key string) (found []*entry) {
	for _, child := range e.children {
		if strings.EqualFold(child.key, key) {
			found = append(found, child)
		}
	}
	return found
}

func (e *entry) get(key string) *entry {
	if all := e.all(key); all != nil {
		return all[0]
	}
	return &entry{}
}

const quotedName = `'(?:[^']|'')*'`

var (
	entryLine = regexp.MustCompile(`^(\w+)(?:\s*:\s*(.*)|\s*(` + quotedName + `|[^=]*?)\s*(?:(=)\s*(.*))?)$`)
	columnRef = regexp.MustCompile(`^(` + quotedName + `|[^.]*)\.(.*)$`)
)

func indentOf(line string) int {
	lead := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(lead) + 3*strings.Count(lead, "\t")
}

func parseTMDL(text string) *entry {
	lines := strings.Split(text, "\n")
	open := []*entry{{indent: -1}}
	for i := 0; i < len(lines); i++ {
		m := entryLine.FindStringSubmatch(strings.TrimSpace(lines[i]))
		if m == nil {
			continue
		}
		e := &entry{key: m[1], name: unquoted(m[3]), value: m[2] + m[5], line: i + 1, indent: indentOf(lines[i])}
		if m[4] != "" && (e.value == "" || e.value == "```") {
			n := expressionLength(lines[i+1:], e)
			e.value, i = strings.TrimSuffix(strings.TrimSpace(strings.Join(lines[i+1:i+1+n], "\n")), "```"), i+n
		}
		for open[len(open)-1].indent >= e.indent {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		parent.children, open = append(parent.children, e), append(open, e)
	}
	return open[0]
}

// expressionLength counts the lines of an expression: up to a fence, or while they are indented as far as its first.
func expressionLength(lines []string, of *entry) int {
	least := 0
	for n, line := range lines {
		switch trimmed := strings.TrimSpace(line); {
		case of.value == "```" && trimmed == "```":
			return n + 1
		case of.value == "```" || trimmed == "":
		case least == 0 && indentOf(line) > of.indent:
			least = min(indentOf(line), of.indent+8)
		case indentOf(line) < max(least, of.indent+1):
			return n
		}
	}
	return len(lines)
}

func (m *model) addTMDL(file, text string) error {
	root := parseTMDL(text)
	if root.children == nil {
		return errors.New("it has no TMDL")
	}
	root.children = append(root.children, root.get("model").children...)
	for _, e := range root.all("table") {
		m.tables = append(m.tables, tableOf(file, e))
		if t := m.tables[len(m.tables)-1]; t.partitions == nil && t.columns != nil && e.all("calculationGroup") == nil {
			return errors.New("the table " + t.name + " has no partition, so the file may be cut off")
		}
	}
	for _, e := range root.all("expression") {
		m.expressions = append(m.expressions, formula{e.name, e.value})
	}
	for _, r := range root.all("relationship") {
		m.keys = append(m.keys, fieldOf(r.get("fromColumn").value), fieldOf(r.get("toColumn").value))
	}
	for _, role := range root.all("role") {
		for _, p := range role.all("tablePermission") {
			m.roleFilters = append(m.roleFilters, formula{p.name, p.value})
		}
	}
	return nil
}

func fieldOf(written string) field {
	if m := columnRef.FindStringSubmatch(written); m != nil {
		return field{unquoted(m[1]), unquoted(m[2])}
	}
	return field{}
}

func tableOf(file string, e *entry) *table {
	t := &table{name: e.name, file: file, line: e.line}
	property := func(e *entry, key string) string {
		value := e.get(key).value
		if len(value) > 1 && value[0] == '"' {
			return strings.ReplaceAll(value[1:len(value)-1], `""`, `"`)
		}
		return value
	}
	for _, c := range e.all("column") {
		t.columns = append(t.columns, column{c.name, property(c, "sourceColumn"), c.value})
	}
	for _, measure := range e.all("measure") {
		t.measures = append(t.measures, formula{measure.name, measure.value})
	}
	for _, p := range e.all("partition") {
		source := p.get("source")
		text := cmp.Or(source.value, source.get("query").value, source.get("expression").value)
		t.partitions = append(t.partitions, partition{p.value, text, property(source, "schemaName"), property(source, "entityName")})
	}
	if policy := e.get("refreshPolicy").get("sourceExpression").value; policy != "" {
		t.partitions = append(t.partitions, partition{kind: "m", text: policy})
	}
	return t
}
