package sqlite

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"sync"

	sqlitedriver "modernc.org/sqlite"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

var jsonSyntax = &warehouse.JSONSyntax{
	Text: func(value string, _ manifests.Type, at manifests.Path) string {
		return sqltext.Cast("json_extract("+asJSON(value)+", "+pathOf(at)+")", "TEXT")
	},
	Keys: func(value string, _ manifests.Type, at manifests.Path) string {
		return "(SELECT json_group_array(key) FROM json_each(" + asJSON(value) + ", " + pathOf(at) + ") WHERE typeof(key) = 'text')"
	},
	Move: func(value string, _ manifests.Type, from, to manifests.Path) string {
		return fmt.Sprintf("iif(json_type(%s, %s) IS NOT NULL AND json_type(%[1]s, %[3]s) IS NULL, "+
			"json_set(json_remove(%[1]s, %[2]s), %[3]s, json(%[1]s -> %[2]s)), %[4]s)", asJSON(value), pathOf(from), pathOf(to), value)
	},
	Matches: func(text, pattern string) string {
		return "feedgate_matches(" + text + ", " + sqltext.Literal(pattern) + ")"
	},
}

func asJSON(value string) string { return fmt.Sprintf("iif(json_valid(%s), %[1]s, NULL)", value) }

func pathOf(path manifests.Path) string { return sqltext.Literal(warehouse.JSONPath(path)) }

var compiled sync.Map // of the few patterns that there are

func matches(_ *sqlitedriver.FunctionContext, args []driver.Value) (driver.Value, error) {
	if args[0] == nil {
		return nil, nil
	}
	pattern, known := compiled.Load(args[1])
	if !known {
		fresh, err := regexp.Compile(fmt.Sprintf("^(%s)$", args[1]))
		if err != nil {
			return nil, err
		}
		pattern, _ = compiled.LoadOrStore(args[1], fresh)
	}
	return pattern.(*regexp.Regexp).MatchString(fmt.Sprint(args[0])), nil
}
