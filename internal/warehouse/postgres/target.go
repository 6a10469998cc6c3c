package postgres

import (
	"fmt"
	"slices"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

const targetQuery = `
SELECT current_setting('transaction_read_only') = 'on', pg_relation_is_updatable(c.oid, true) & 8 = 8,
       pg_has_role(c.relowner, 'USAGE'), c.relispartition, row_security_active(c.oid),
       c.relkind IN ('v', 'f') OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '3' AND is_instead),
       (SELECT string_agg(p.prosrc || encode(t.tgargs, 'escape'), E'\n') FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
        WHERE t.tgtype & 7 = 7 AND t.tgenabled IN ('O', 'A')
          AND t.tgrelid IN (SELECT c.oid UNION SELECT relid FROM pg_partition_tree(c.oid)))
FROM (SELECT) one LEFT JOIN pg_class c ON c.oid = %s`

// The cells of targetQuery. Those about a table that does not exist are empty.
const (
	atReadOnly = iota
	atTakesRows
	atOwns
	atIsPartition
	atRowSecurity
	atReroutes
	atTriggers
)

func (engine) TargetRules(s warehouse.Session, target manifests.Table) (rules warehouse.TargetRules, err error) {
	r, err := s.One(fmt.Sprintf(targetQuery, tableOID(target.Name)))
	if err != nil {
		return rules, err
	}
	lacks, err := lacksOf(s, target.Name, checksFor[warehouse.AppendTo]...)
	if err != nil {
		return rules, err
	}
	rules = warehouse.TargetRules{
		Obstacles:   obstaclesOf(r, lacks),
		TriggerText: r[atTriggers],
		HidesRows:   r.Bool(atRowSecurity),
		DivertsRows: r[atTriggers] != "" || r.Bool(atReroutes),
	}
	switch {
	case target.View:
		rules.WhyColumnsFixed = "it is a view"
	case r.Bool(atIsPartition):
		rules.WhyColumnsFixed = "it is a partition"
	case r[atOwns] == "false":
		rules.WhyColumnsFixed = "this role does not own it"
	case slices.ContainsFunc(lacks, func(l warehouse.Lack) bool { return l.Optional }):
		rules.WhyColumnsFixed = "this role does not own all its partitions"
	}
	if r.Bool(atReroutes) {
		rules.WhyConstraintsUnknown = "it passes its rows on to another table"
	}
	if target.Columns != nil {
		rules.Constraints, rules.Defaults, err = readConstraints(s, target.Name)
	}
	return rules, err
}

func obstaclesOf(r warehouse.Row, lacks []warehouse.Lack) (obstacles []warehouse.Obstacle) {
	add := func(cause, fix string) { obstacles = append(obstacles, warehouse.TableObstacle(cause, fix)) }
	if r.Bool(atReadOnly) {
		add("the connection is read-only", "Point the connection at the primary, as a role that may write.")
	}
	for _, l := range lacks {
		if !l.Optional {
			add(l.Cause, "Run: "+l.Grants[0]+";")
		}
	}
	if r[atTakesRows] == "false" {
		add("the target is a view that takes no rows", "Make the table behind it the feed's target.")
	}
	return obstacles
}
