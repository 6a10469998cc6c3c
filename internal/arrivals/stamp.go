package arrivals

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/delivery/store"
)

// dateStamp matches a date, with any time, that no other digit adjoins.
var dateStamp = regexp.MustCompile(`(?:^|\D)((?:` +
	`(?:19|20)\d\d[-_./]?(?:0[1-9]|1[0-2])[-_./]?(?:0[1-9]|[12]\d|3[01])|` + // year first
	`[0-3]\d[-_.]?[0-3]\d[-_.]?20\d\d|` + // or last
	`(?:19|20)\d\d[-_](?:0[1-9]|1[0-2]|W[0-5]\d)` + // a month or a week
	`)(?:[-_T ]?[0-2]\d[-_.:]?[0-5]\d(?:[-_.:]?[0-5]\d)?Z?)?)(?:\D|$)`)

// Pattern returns a glob for a file and for those of other days, and reports whether its name or its folder has a date stamp.
func Pattern(location string) (pattern string, isStamped bool) {
	folder, name := path.Split(location)
	above, parent := path.Split(strings.TrimSuffix(folder, "/"))
	if stamped := withWildcard(name); stamped != "" {
		return folder + stamped, true
	}
	if stamped := withWildcard(parent); stamped != "" && !strings.HasSuffix(above, "//") {
		return above + stamped + "/" + name, true
	}
	return location, false
}

func withWildcard(name string) string {
	at := dateStamp.FindStringSubmatchIndex(name)
	if at == nil {
		return ""
	}
	escape := regexp.MustCompile(`[*?\[\]{}\\]`)
	return escape.ReplaceAllString(name[:at[2]], `\$0`) + "*" + escape.ReplaceAllString(name[at[3]:], `\$0`)
}

// Stem returns a file's name without its date stamp and its endings. If that leaves nothing, it is its folder's.
func Stem(location string) string {
	name := path.Base(location)
	if at := dateStamp.FindStringSubmatchIndex(name); at != nil {
		const signs = "-_. "
		rest, _, _ := strings.Cut(name[at[3]:], ".")
		name = strings.Trim(strings.TrimRight(name[:at[2]], signs)+"_"+strings.TrimLeft(rest, signs), signs)
		name = cmp.Or(name, path.Base(store.Folder(store.Absolute(location))))
	}
	stem, _, _ := strings.Cut(name, ".")
	return stem
}

// SortsByDate reports whether names with a date stamp like this file's are in the order of their dates.
func SortsByDate(location string) bool {
	stamps := dateStamp.FindAllStringSubmatch(location, -1)
	return stamps == nil || yearFirst.MatchString(stamps[len(stamps)-1][1])
}

var yearFirst = regexp.MustCompile(`^(?:19|20)\d\d[-_./]?(?:0[1-9]|1[0-2]|W)`)
