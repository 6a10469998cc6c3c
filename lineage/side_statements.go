package lineage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/script"
)

// The statements before and after a model's query are not followed column by column. Each counts as logic that decides the
// model's rows unless it is known to be harmless, and ties the model to whatever it names.

// An action is one statement of a model.
type action struct {
	*job
	script.Footprint
	declares bool // it only gives a declared table its columns
}

// harmlessSettings are those that cannot alter a query's result.
const harmlessSettings = `\w+_timeout|\w*work_mem|client_min_messages|synchronous_commit|application_name|jit|enable_\w+|max_parallel_\w+`

// These match a statement's [script.Footprint.Logic].
var (
	harmless = regexp.MustCompile(`^(grant|revoke|comment|analy[sz]e|vacuum|reindex|cluster|checkpoint|show|notify) ` +
		`|^(begin|start|commit|end|lock|unlock) ` +
		`|^(create|alter|drop) (unique )?(index|statistics|role|user) |^create (schema|extension) |^alter default privileges ` +
		`|^alter [^,]* (owner to|owned by) [^,]*$` +
		`|^alter table [^,(]* (add (constraint|primary|unique|foreign|check)|(drop|validate) constraint) ([^,()]|\([^()]*\)|\))*$` +
		`|^(set|reset) (local |session )?(` + harmlessSettings + `) ` +
		`|^use warehouse `)
	setting   = regexp.MustCompile(`^(set|reset|unset|use|pragma|alter session|select (pg_catalog \. )?set_config \() `)
	runsCode  = regexp.MustCompile(`^(call|do|execute) `)
	sequence  = regexp.MustCompile(`^(create|alter|drop) sequence `)
	makesKey  = regexp.MustCompile(`\b(unique|primary key)\b`)
	upserts   = regexp.MustCompile(`\b(on conflict|on duplicate key|(ignore|replace) into)\b`)
	makesRows = regexp.MustCompile(`^create (or replace )?aggregate |^create .* (returns (setof|table)|aggregate function) `)
)

func (a action) harmless() bool {
	return (a.Class == script.Inert || a.Class == script.Alter || a.Class == script.Setting) && harmless.MatchString(a.Logic)
}

// hashSideStatements adds a model's other statements to the logic of its rows, and a declared column's default to that column's.
func (n *node) hashSideStatements() {
	keysMatter := len(n.actions) > 1 && slices.ContainsFunc(n.actions, func(a action) bool { return upserts.MatchString(a.Logic) })
	var rows logicHash
	for _, a := range n.actions {
		switch {
		case a.job == n.job:
			if rows != 0 { // it matters what comes before the query, and what after
				rows++
			}
		case keysMatter && makesKey.MatchString(a.Logic), !a.declares && !a.harmless():
			rows = rows.and(hashOf(a.Logic))
		case a.declares:
			for _, pair := range a.ColumnLogic() {
				if i := slices.IndexFunc(n.output.fields, func(f *field) bool { return strings.EqualFold(f.name, pair[0]) }); i >= 0 {
					f := *n.output.fields[i]
					f.logic = f.logic.and(hashOf(pair[1]))
					n.output.fields[i] = &f
				} else { // it has been renamed since
					rows = rows.and(hashOf(pair[1]))
				}
			}
		}
	}
	n.output.logic = n.output.logic.and(rows)
}
