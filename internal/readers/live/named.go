package live

import (
	"slices"
	"strings"
	"unicode"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// namedBy returns those of the views and routines that the known SQL may name, directly or through each other.
// It goes by words alone, so it errs towards more.
func namedBy(known []lineage.Source, definitions []manifests.Definition) (named []manifests.Definition) {
	unnamed := map[string][]manifests.Definition{} // by the first word of the name
	for _, def := range withoutModels(known, definitions) {
		words := strings.FieldsFunc(strings.ToLower(def.Name.Table), endsWord)
		if len(words) == 0 {
			named = append(named, def)
			continue
		}
		unnamed[words[0]] = append(unnamed[words[0]], def)
	}
	scan := func(sql string) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(sql), endsWord) {
			if found := unnamed[word]; found != nil {
				named = append(named, found...)
				delete(unnamed, word)
			}
		}
	}
	for i := 0; i < len(known) && len(unnamed) > 0; i++ {
		scan(known[i].SQL)
	}
	for i := 0; i < len(named); i++ { // which grows
		scan(named[i].SQL)
	}
	return named
}

// withoutModels leaves out the views that dbt builds, which are known already as its models.
func withoutModels(known []lineage.Source, definitions []manifests.Definition) []manifests.Definition {
	built := map[string][]manifests.Name{}
	for i := range known {
		if name := known[i].Builds; name.Table != "" {
			table := strings.ToLower(name.Table)
			built[table] = append(built[table], name)
		}
	}
	return slices.DeleteFunc(slices.Clone(definitions), func(def manifests.Definition) bool {
		return slices.ContainsFunc(built[strings.ToLower(def.Name.Table)], def.Name.Matches)
	})
}

func endsWord(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
