package judge

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/testbed/standin"
	"github.com/feedgate/feedgate/manifests"
)

// An engine says how the generator and the trial must differ for one.
type engine struct {
	dialect    manifests.Dialect
	isPostgres bool // it has LATERAL, whole rows and lists of column aliases, and no strings for aliases
	datePrefix string
	count      string // an integer
	firstRows  string // with ties, or which rows come first would be the planner's choice
	computes   bool   // it divides, sums and spells values, where a wider type may show
	setUp      []string
	forms      []string // of an expression §, with the same value
}

var (
	postgres = engine{
		dialect: manifests.Postgres, isPostgres: true, datePrefix: "date ", count: "count(*)::int",
		firstRows: " FETCH FIRST 2 ROWS WITH TIES",
	}
	mariaDB = engine{
		dialect: manifests.MySQL, datePrefix: "date ", count: "count(*)",
		setUp: []string{
			"SET sql_mode = CONCAT(@@sql_mode, ',ONLY_FULL_GROUP_BY')",        // or a group's value would be that of any of its rows
			fmt.Sprint("SET sql_select_limit = ", standin.MostRows+1),         // or the driver would read on to the end
			fmt.Sprint("SET max_statement_time = ", longestQuery.Seconds()/2), // before the driver gives up the session
		},
		forms: []string{
			"IF(§ <=> NULL, NULL, §)", "IFNULL(§, NULL)", "(/*! § */)", "(CASE WHEN !(§ IS NULL) && 5 DIV 2 THEN § END)", "(§ # n\n)",
		},
	}
	sqlite = engine{
		dialect: manifests.SQLite, count: "count(*)", setUp: []string{"PRAGMA synchronous = OFF", "PRAGMA journal_mode = OFF"},
		forms: []string{
			"iif(§ IS NOT 'n', §, NULL)", "(CASE WHEN § NOTNULL AND 'n' NOT GLOB 'k' THEN § END)", "(§ COLLATE binary)", "likely(§)",
		},
	}
)
