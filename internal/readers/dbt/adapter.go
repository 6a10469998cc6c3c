package dbt

import (
	"cmp"
	"regexp"

	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/textfile"
	"github.com/feedgate/feedgate/manifests"
)

// otherAdapters are those that are not named as their dialects are.
var otherAdapters = map[string]manifests.Dialect{
	"spark": manifests.Databricks, "glue": manifests.Databricks, "fabricspark": manifests.Databricks,
	"mariadb": manifests.MySQL, "mysql5": manifests.MySQL,
}

// dialectOf is empty for the many adapters that have no dialect here.
func dialectOf(adapter string) manifests.Dialect {
	return cmp.Or(otherAdapters[adapter], manifests.Dialect(dialect.Of(adapter).Name))
}

var adapterType = regexp.MustCompile(`"adapter_type"\s*:\s*"(\w+)"`)

// metadataSize is enough of a manifest to hold its metadata, which dbt writes first.
const metadataSize = 1 << 16

// Dialect is that of the adapter that wrote the manifest under the key dbt, or "". Any fault is left for [Source.Find] to report.
func Dialect(o source.Options) manifests.Dialect {
	if o.DBT == "" {
		return ""
	}
	files, err := findManifests(o)
	if err != nil {
		return ""
	}
	if m := adapterType.FindStringSubmatch(textfile.Head(files[0].Path, metadataSize)); m != nil {
		return dialectOf(m[1])
	}
	return ""
}
