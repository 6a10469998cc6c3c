package querylog

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

const (
	accessDialect = "snowflake" // whose format this is, whatever the dialect of the reports
	truncated     = "TRUNCATED" // stands for what a long record leaves out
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
		if strings.Contains(list, truncated) {
			unreadable = cutAccess
		}
		err := json.Unmarshal([]byte(list), &objects)
		if err != nil && len(objects) == 0 {
			return "SELECT " + quote(list), "the access history's record is not a JSON list"
		}
	}
	var statements []string
	for _, o := range objects {
		if o.isTableOrView() {
			statements = append(statements, o.sql())
		}
	}
	if statements == nil && unreadable != "" {
		return "SELECT 1", unreadable
	}
	return strings.Join(statements, "; "), unreadable
}

// OnlyModified names the table in a list of the objects that a query modified, if there is just one.
func OnlyModified(list string) string {
	var objects []access
	if json.Unmarshal([]byte(list), &objects) != nil || len(objects) != 1 {
		return ""
	}
	return objects[0].Name
}

func (a access) isTableOrView() bool {
	domain := strings.ToLower(a.Domain)
	return a.Name != truncated && (strings.Contains(domain, "table") || strings.Contains(domain, "view"))
}

func (a access) sql() string {
	columns := []string{"1"}
	for _, c := range a.Columns {
		columns = append(columns, quote(c.Name))
	}
	slices.Sort(columns)
	table := a.Name
	if _, ok := scan.ParseName(table, dialect.Of(accessDialect)); !ok {
		table = strings.ReplaceAll(quote(table), ".", `"."`)
	}
	return "SELECT " + strings.Join(columns, ", ") + " FROM " + table
}

func quote(name string) string { return dialect.Of(accessDialect).Quote(name) }
