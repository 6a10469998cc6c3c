package readers

import (
	"slices"
	"strings"
	"unicode"

	"github.com/feedgate/feedgate/manifests"
)

// Named returns those of the views and routines that the set's SQL may name, directly or through each other.
// It goes by words alone, so it errs towards more. A view that a dbt model builds is known already, as that model.
func (s *Set) Named(definitions []manifests.Definition) (named []manifests.Definition) {
	splits := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	waiting := map[string][]manifests.Definition{} // by the first word of the name
	built := map[string][]manifests.Name{}
	for i := range s.Sources {
		if name := s.Sources[i].Builds; name.Table != "" {
			built[strings.ToLower(name.Table)] = append(built[strings.ToLower(name.Table)], name)
		}
	}
	for _, def := range definitions {
		if slices.ContainsFunc(built[strings.ToLower(def.Name.Table)], def.Name.Matches) {
			continue
		}
		if words := strings.FieldsFunc(strings.ToLower(def.Name.Table), splits); len(words) > 0 {
			waiting[words[0]] = append(waiting[words[0]], def)
		} else {
			named = append(named, def)
		}
	}
	scan := func(sql string) {
		for word := range strings.FieldsFuncSeq(strings.ToLower(sql), splits) {
			if found := waiting[word]; found != nil {
				named = append(named, found...)
				delete(waiting, word)
			}
		}
	}
	for i := 0; i < len(s.Sources) && len(waiting) > 0; i++ {
		scan(s.Sources[i].SQL)
	}
	for i := 0; i < len(named); i++ {
		scan(named[i].SQL)
	}
	return named
}
