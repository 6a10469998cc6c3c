package script

import (
	"slices"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// SearchPath applies a [Setting] to a search path, whose entries are a schema or a database and a schema.
func (s Statement) SearchPath(current [][]string) [][]string {
	ts := s.tokens()
	if ts[0].Is("use") {
		return s.use(ts, current)
	}
	var path [][]string
	for _, t := range ts[ts.Index("search_path", "schema")+1:] {
		switch {
		case t.Is("default", "from"):
			return current
		case t.Kind == scan.Template:
			return nil // so that a name may be in any schema
		case (t.IsName() || t.Kind == scan.String) && !t.Is("to"):
			path = append(path, []string{t.Name(s.dialect)})
		}
	}
	return path
}

// Qualify completes a name from the first schema on a path.
func Qualify(parts []string, path [][]string) []string {
	for _, home := range path {
		if len(parts) > 0 && len(parts) < 3 && home[0] != "$user" {
			return slices.Concat(home[:max(0, len(home)+1-len(parts))], parts)
		}
	}
	return parts
}

func (s Statement) use(ts scan.Tokens, current [][]string) [][]string {
	if ts.At(1).Is("role", "warehouse", "secondary") && len(ts) > 2 {
		return current
	}
	isCatalog := ts.At(1).Is("catalog") && len(ts) > 2
	isSchema := ts.At(1).Is("schema") || s.dialect.UseNamesSchema && !isCatalog
	i := 0
	if ts.At(1).Is("schema", "database") || isCatalog {
		i = 1
	}
	name := targetAfter(ts, i, s.dialect)
	switch {
	case len(name) == 0:
		return current
	case slices.ContainsFunc(name, scan.IsWild):
		return nil
	case !s.dialect.NamesIncludeDatabase:
		return [][]string{name}
	case isCatalog:
		return [][]string{{name[0], "default"}}
	case len(name) == 1 && !isSchema:
		return [][]string{{name[0], s.dialect.FallbackSchema}}
	case len(name) == 1 && len(current) > 0 && len(current[0]) == 2:
		return [][]string{{current[0][0], name[0]}}
	}
	return [][]string{name}
}

// AsView returns a CREATE VIEW of the given name, from a view's text or from its query alone.
func AsView(text, name string, d *dialect.Dialect) string {
	ts := scan.All(text, d)
	object := parse.ObjectAt(ts)
	if !ts.At(0).Is("create") || object < 0 {
		return "CREATE VIEW " + name + " AS " + text
	}
	return "CREATE VIEW " + name + text[ts[ts.PastName(nameAfter(ts, object))-1].End():]
}
