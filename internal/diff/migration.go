package diff

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// isMigration reports whether the new side can only be meant to be played over the old, given what came of reading it alone.
func (s sides) isMigration(alone error, d manifests.Dialect) bool {
	if errors.Is(alone, locate.ErrNoCreate) {
		return slices.ContainsFunc(s.next.Scripts, func(file manifests.Script) bool { return changesSomething(file.SQL, d) })
	}
	isOld := func(name manifests.Name) bool {
		return slices.ContainsFunc(s.old.Tables, func(t manifests.Table) bool { return t.Name.Matches(name) })
	}
	createsOld := slices.ContainsFunc(s.next.Tables, func(t manifests.Table) bool { return isOld(t.Name) })
	return errors.Is(alone, manifests.ErrNoTable) || alone == nil && !createsOld && slices.ContainsFunc(s.next.Unmet, isOld)
}

var (
	dumpBanner    = regexp.MustCompile(`(?im)^--.*\b(database (cluster )?|mysql |mariadb )dump\b`)
	changingVerbs = dialect.WordsOf("create alter drop rename comment grant revoke insert update delete")
	makesRoom     = regexp.MustCompile(`(?is)^create\s+(or\s+replace\s+)?(transient\s+)?(database|schema)\b`)
)

// changesSomething tells a migration from a dump that is empty, or was cut off before its first table.
func changesSomething(sql string, d manifests.Dialect) bool {
	changes := func(s script.Statement) bool { return changingVerbs[s.Verb] && !makesRoom.MatchString(s.Text) }
	return !dumpBanner.MatchString(sql) && slices.ContainsFunc(script.Split(sql, dialect.Of(dialect.OrDefault(d))), changes)
}

// noteIfMigration is for a new side that has none of the old tables, which is more often a migration that only creates one.
func noteIfMigration(s sides, results []observe.Result, cameOrWent map[int]manifests.Kind) {
	if !s.played && s.next.Scripts != nil && s.old.Scripts != nil && len(cameOrWent) == len(results) && len(s.next.Tables) > 0 {
		const note = "NEW has none of the tables of OLD. If it is a migration, pass --migration."
		results[0].Delivery.Notes = append(results[0].Delivery.Notes, note)
	}
}

// checkIncluded refuses a new side that has its client run a file which it does not have, since that may change any table.
func (s sides) checkIncluded(d manifests.Dialect) error {
	for _, file := range s.next.Scripts {
		for _, statement := range script.Split(file.SQL, dialect.Of(dialect.OrDefault(d))) {
			words := strings.Fields(statement.Text)
			if statement.Class != script.Include || len(words) < 2 {
				continue
			}
			included := filepath.Base(strings.Trim(words[1], `'";`))
			if !slices.ContainsFunc(s.next.Scripts, func(given manifests.Script) bool { return filepath.Base(given.File) == included }) {
				return problem.At(problem.Line(file.File, statement.Line), "this runs %s, which may change tables", included).
					Try("give a folder that has that file too, or a dump")
			}
		}
	}
	return nil
}
