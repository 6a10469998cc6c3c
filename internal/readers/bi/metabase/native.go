package metabase

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

var (
	tag            = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)
	optionalClause = regexp.MustCompile(`(?s)\[\[((?:[^\]]|\][^\]])*?\{\{.*?)\]\]`)
)

// native returns the SQL of a stage, with its tags filled in.
func (t *tracer) native(stage *artefact.Node) string {
	holder := stage
	if stage.Get("native").IsMap() {
		holder = stage.Get("native")
	}
	return t.withoutTags(cmp.Or(holder.Text("native"), holder.Text("query")), holder.Get("template-tags"))
}

func (t *tracer) withoutTags(sql string, tags *artefact.Node) string {
	sql = optionalClause.ReplaceAllString(sql, "{% if given %}$1{% else %}{% endif %}") // a comment in one hides its default
	return tag.ReplaceAllStringFunc(sql, func(written string) string {
		name := tag.FindStringSubmatch(written)[1]
		definition := tags.Get(name)
		for _, listed := range tags.Items() {
			if listed.Text("name") == name {
				definition = listed
			}
		}
		return cmp.Or(t.fill(name, definition, tags), written)
	})
}

// fill returns "" for a tag that stays a template.
func (t *tracer) fill(name string, definition, tags *artefact.Node) string {
	snippetName, isSnippet := strings.CutPrefix(name, "snippet:")
	switch {
	case !t.step():
		return ""
	case isSnippet:
		found := t.find(snippet, cmp.Or(definition.Text("snippet-id"), strings.TrimSpace(snippetName)))
		return t.withoutTags(found.Text("content"), cmp.Or(tags, found.Get("template_tags")))
	case strings.HasPrefix(name, "#"):
		number, _, _ := strings.Cut(name[1:], "-")
		out, _ := t.card(t.find(card, cmp.Or(definition.Text("card-id"), number)))
		return "(" + out.SQL(t.dialect) + ")"
	case definition.Text("type") == "table":
		return t.table(definition.Get("table-id")).From
	case definition.Text("type") == "dimension":
		t.reads.Add(lineage.Filter, t.origins(definition.Get("dimension"), scope{})...)
		return "1 = 1"
	}
	t.reads.Add(lineage.Group, t.origins(definition.Get("dimension"), scope{})...) // which a unit of time has
	return "'1'"
}
