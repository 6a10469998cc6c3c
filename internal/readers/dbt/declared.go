package dbt

import (
	"cmp"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/manifests"
)

// A Declared is a table of one of a project's sources.
type Declared struct {
	Source, Name string
	Table        manifests.Name
	File         string
}

// DeclaredIn returns those of a manifest, or of the folder that has one. There are none if it cannot be read.
func DeclaredIn(path string) (declared []Declared) {
	m, _ := readJSON[manifest](ManifestAt(path))
	for _, id := range slices.Sorted(maps.Keys(m.Sources)) {
		n := m.Sources[id]
		declared = append(declared, Declared{n.SourceName, n.Name, manifests.NameOf(n.Schema, cmp.Or(n.Identifier, n.Name)), n.File})
	}
	return declared
}
