package bi

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/manifests"
)

// A setting is what a connection in a file means here.
type setting struct {
	searchPath []string
	elsewhere  bool
}

// settingOf takes a connection for ours, unless the policy says otherwise. Its own database and schema are tried first.
func settingOf(o source.Options, c artefact.Connection) setting {
	for _, pattern := range slices.Sorted(maps.Keys(o.Connections)) {
		if mapped := o.Connections[pattern]; matches(pattern, c.Name) || matches(pattern, c.Database) {
			return setting{mapped.SearchPath, mapped.Elsewhere}
		}
	}
	d := dialect.Of(dialect.OrDefault(o.Dialect))
	var home manifests.Name
	switch {
	case d.NamesIncludeDatabase && c.Database != "" && c.Schema == "":
		home = manifests.NameOf(c.Database, d.FallbackSchema)
	case d.NamesIncludeDatabase && c.Schema != "":
		home = manifests.NameOf(c.Database, c.Schema)
	case c.Schema != "":
		home = manifests.NameOf(c.Schema)
	case d.DatabaseIsSchema && c.Database != "":
		home = manifests.NameOf(c.Database)
	default:
		return setting{}
	}
	usual := o.SearchPath
	if usual == nil && d.DefaultSchema != "" {
		usual = []string{d.DefaultSchema}
	}
	return setting{searchPath: append([]string{manifests.Dialect(d.Name).QuoteName(home)}, usual...)}
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(name))
	return name != "" && (matched || strings.EqualFold(pattern, name))
}
