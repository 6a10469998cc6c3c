package lookml

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

var (
	reference = regexp.MustCompile(`\$\{\s*([\w.]+)\s*\}|\{\{\s*([\w.]+)\._sql\s*\}\}`)
	parameter = regexp.MustCompile(`\{%\s*parameter\s+([\w.]+)\s*%\}|\{\{\s*([\w.]+)\._parameter_value\s*\}\}`)
	comment   = regexp.MustCompile(`(?s)\{%\s*comment\s*%\}.*?\{%\s*endcomment\s*%\}`)
	qualifier = regexp.MustCompile("(\\w+)[\"`]?\\.")
	plainName = regexp.MustCompile("^[\\w.\"`]+$")

	// Liquid's case is read as its if is.
	liquidCase = regexp.MustCompile(`\{%-?\s*case\b[^%]*%\}\s*\{%-?\s*when\b|\{%-?\s*(when|endcase)\b`)
)

// expand writes out a parameter's SQL, as it would be for a view under some alias.
func (q *query) expand(sql *param, alias string) string {
	text := q.withConstants(sql.value, sql.file)
	if q.size += len(text) + 1; q.size > longestSQL {
		return "NULL"
	}
	if strings.Contains(text, "{%") || strings.Contains(text, "{{") {
		text = q.withoutLiquid(text, alias)
	}
	q.useAliasesIn(text)
	return reference.ReplaceAllStringFunc(text, func(written string) string {
		name := strings.TrimSuffix(strings.Trim(written, "${} \t\n"), "._sql")
		if name == "TABLE" {
			q.use(alias)
			return q.dialect.Quote(alias)
		}
		if viewName, isTable := strings.CutSuffix(name, ".SQL_TABLE_NAME"); isTable {
			return q.tableOf(viewName)
		}
		return q.field(name, alias)
	})
}

// useAliasesIn brings in the joins that SQL names as it would any table, with no ${}.
func (q *query) useAliasesIn(text string) {
	if q.explore == nil {
		return
	}
	for _, m := range qualifier.FindAllStringSubmatch(reference.ReplaceAllString(text, " "), -1) {
		if alias := strings.ToLower(m[1]); alias == baseAlias(q.explore) || joinNamed(q.explore, alias) != nil {
			q.use(alias)
		}
	}
}

func (q *query) tableOf(name string) string {
	if view := q.view(name); view != nil {
		return q.relation(view)
	}
	q.unknown = cmp.Or(q.unknown, "the view "+name)
	return artefact.AnyTable
}

// withoutLiquid leaves only the tags that the resolver knows. A parameter without quotes may be a column's name.
func (q *query) withoutLiquid(text, alias string) string {
	text = liquidCase.ReplaceAllStringFunc(comment.ReplaceAllString(text, ""), func(tag string) string {
		return map[string]string{"": "{% if", "when": "{% elsif", "endcase": "{% endif"}[liquidCase.FindStringSubmatch(tag)[1]]
	})
	return parameter.ReplaceAllStringFunc(text, func(written string) string {
		m := parameter.FindStringSubmatch(written)
		field, _ := q.find(m[1]+m[2], alias)
		if field != nil && field.text("type") != "unquoted" {
			return "{% parameter value %}"
		}
		choice := artefact.Choice{Template: "{{ " + m[1] + m[2] + " }}"}
		for _, allowed := range field.all("allowed_value") {
			choice.Options = append(choice.Options, allowed.text("value"))
		}
		if !slices.ContainsFunc(q.choices, func(c artefact.Choice) bool { return c.Template == choice.Template }) {
			q.choices = append(q.choices, choice)
		}
		return choice.Template
	})
}

// find returns a field, and the alias of its view.
func (q *query) find(name, alias string) (*param, string) {
	if before, after, isQualified := strings.Cut(name, "."); isQualified {
		alias, name = before, after
	}
	if view := q.view(alias); view != nil {
		return view.field(strings.TrimSuffix(name, "__sort_")), alias // Looker adds that field to a tier
	}
	return nil, alias
}

// field writes out a field by its name.
func (q *query) field(name, alias string) string {
	field, alias := q.find(name, alias)
	if field == nil {
		q.unknown = cmp.Or(q.unknown, "the field "+name)
		return "NULL"
	}
	return q.write(field, alias)
}

// withoutColumn are the types of field that read no namesake when they have no sql.
var withoutColumn = []string{"count", "location", "distance", "duration", "list", "percent_of_total", "period_over_period"}

func (q *query) write(field *param, alias string) string {
	if slices.Contains(q.spelling, field) {
		return "NULL"
	}
	q.spelling = append(q.spelling, field)
	defer func() { q.spelling = q.spelling[:len(q.spelling)-1] }()

	terms, kind := q.terms(field, alias), field.text("type")
	for _, name := range field.names("filters") {
		q.Add(lineage.Filter, q.field(name, alias))
	}
	switch {
	case terms == nil && (field.key == "filter" || field.key == "parameter"):
		return "NULL"
	case terms == nil && slices.Contains(withoutColumn, kind):
		q.use(alias)
		return "NULL"
	case terms == nil:
		q.use(alias)
		terms = []string{q.dialect.Quote(alias) + "." + q.dialect.Quote(field.value)}
	}
	switch {
	case len(terms) > 1:
		return "coalesce(" + strings.Join(terms, ", ") + ")"
	case kind == "sum":
		return "sum(" + terms[0] + ")"
	}
	return terms[0]
}

// terms writes out each piece of SQL that a field has, and each field that it is built on.
func (q *query) terms(field *param, alias string) (terms []string) {
	pieces := field.body
	for _, when := range field.get("case").all("when") {
		pieces = append(slices.Clip(pieces), when.body...)
	}
	for _, p := range pieces {
		switch {
		case slices.Contains([]string{"list_field", "based_on", "based_on_time", "start_location_field", "end_location_field"}, p.key):
			terms = append(terms, q.field(p.value, alias))
		case strings.HasPrefix(p.key, "sql") && p.value != "":
			if !strings.Contains(p.value, "${") || q.view(alias).hasTable() { // a bare word in it is a column of that table
				q.use(alias)
			}
			term := q.expand(p, alias)
			if !plainName.MatchString(term) {
				term = artefact.Enclosed(term)
			}
			terms = append(terms, term)
		}
	}
	return terms
}
