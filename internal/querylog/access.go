package querylog

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sqlparse"
)

// An access is one object in Snowflake's ACCESS_HISTORY.
type access struct {
	Domain  string `json:"objectDomain"`
	Name    string `json:"objectName"`
	Columns []struct {
		Name string `json:"columnName"`
	} `json:"columns"`
}

// AccessSQL turns the objects that a query accessed into SQL that reads the same columns.
// The base objects are enough where there are any, since they are what lies under the views.
func AccessSQL(direct, base string) (sql, unreadable string) {
	var objects []access
	for _, list := range [...]string{base, direct} {
		if len(objects) > 0 || strings.TrimSpace(list) == "" {
			continue
		}
		if strings.Contains(list, "TRUNCATED") {
			unreadable = "the access history cut this record short"
		}
		if json.Unmarshal([]byte(list), &objects) != nil && len(objects) == 0 {
			return "SELECT " + quote(list), "the access history's record is not a JSON list"
		}
	}
	var statements []string
	for _, o := range objects {
		domain := strings.ToLower(o.Domain)
		if !strings.Contains(domain, "table") && !strings.Contains(domain, "view") || o.Name == "TRUNCATED" {
			continue
		}
		columns := []string{"1"}
		for _, c := range o.Columns {
			columns = append(columns, quote(c.Name))
		}
		slices.Sort(columns)
		if _, ok := sqlparse.ParseName(o.Name, sqlparse.Snowflake); !ok {
			o.Name = strings.ReplaceAll(quote(o.Name), ".", `"."`)
		}
		statements = append(statements, "SELECT "+strings.Join(columns, ", ")+" FROM "+o.Name)
	}
	return strings.Join(statements, "; "), unreadable
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
