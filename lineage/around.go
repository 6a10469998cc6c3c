package lineage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sqlparse"
)

// The statements around a model's query are not followed column by column. Each counts as logic that decides the
// model's rows unless it is known to be harmless, and ties the model to whatever it names.

// An action is one statement of a model.
type action struct {
	*job
	sqlparse.Footprint
	declares bool // it only gives a declared table its columns
}

// These match a statement's [sqlparse.Footprint.Logic].
var (
	harmless = regexp.MustCompile(`^(grant|revoke|comment|analy[sz]e|vacuum|reindex|cluster|checkpoint|begin|start|commit|end|lock|unlock|show|notify) ` +
		`|^(create|alter|drop) (unique )?(index|statistics|role|user) |^create (schema|extension) |^alter default privileges ` +
		`|^alter [^,]* (owner to|owned by) [^,]*$` +
		`|^alter table [^,(]* (add (constraint|primary|unique|foreign|check)|(drop|validate) constraint) ([^,()]|\([^()]*\)|\))*$` +
		`|^(set|reset) (local |session )?(\w+_timeout|\w*work_mem|client_min_messages|synchronous_commit|application_name|jit|enable_\w+|max_parallel_\w+) ` +
		`|^use warehouse `)
	setting   = regexp.MustCompile(`^(set|reset|unset|use|pragma|alter session|select (pg_catalog \. )?set_config \() `)
	runsCode  = regexp.MustCompile(`^(call|do|execute) `)
	sequence  = regexp.MustCompile(`^(create|alter|drop) sequence `)
	makesKey  = regexp.MustCompile(`\b(unique|primary key)\b`)
	upserts   = regexp.MustCompile(`\b(on conflict|on duplicate key|(ignore|replace) into)\b`)
	makesRows = regexp.MustCompile(`^create (or replace )?aggregate |^create .* (returns (setof|table)|aggregate function) `)
)

func (a action) harmless() bool {
	return (a.Class == sqlparse.Inert || a.Class == sqlparse.Alter || a.Class == sqlparse.Setting) && harmless.MatchString(a.Logic)
}

// surround adds the statements around a model's query to the meaning of its rows, and a declared column's default to its own.
func (n *node) surround() {
	keysCount := len(n.actions) > 1 && slices.ContainsFunc(n.actions, func(a action) bool { return upserts.MatchString(a.Logic) })
	var rows meaning
	for _, a := range n.actions {
		switch {
		case a.job == n.job:
			if rows != 0 { // it matters what comes before the query, and what after
				rows++
			}
		case keysCount && makesKey.MatchString(a.Logic), !a.declares && !a.harmless():
			rows = rows.and(meaningOf(a.Logic))
		case a.declares:
			for _, pair := range a.ColumnLogic() {
				if i := slices.IndexFunc(n.output.fields, func(f *field) bool { return strings.EqualFold(f.name, pair[0]) }); i >= 0 {
					f := *n.output.fields[i]
					f.meaning, n.output.fields[i] = f.meaning.and(meaningOf(pair[1])), &f
				} else { // it has been renamed since
					rows = rows.and(meaningOf(pair[1]))
				}
			}
		}
	}
	n.output.meaning = n.output.meaning.and(rows)
}

// A definition is a routine, a type or a sequence, and the model whose SQL has it.
type definition struct {
	action
	node *node
}

// link ties each model to the routines and types that it names, and to the tables that it or those routines change.
func (p *Project) link(nodes []*node) {
	var definitions []definition
	for _, n := range nodes {
		for _, a := range n.actions {
			if a.Defines != "" && !a.harmless() {
				definitions = append(definitions, definition{a, n})
			}
		}
	}
	for _, n := range nodes {
		used, expands := map[*job]bool{}, false
		var visit func(a action)
		visit = func(a action) {
			if used[a.job] || a.harmless() {
				return
			}
			if used[a.job] = true; !a.declares {
				p.noteChanges(n, a)
			}
			if definitions == nil {
				return
			}
			mentions := a.Mentions()
			for _, d := range definitions {
				if d.Defines == "*" || mentions.Has(d.Defines) {
					expands = expands || makesRows.MatchString(d.Logic)
					n.suspect(d.node)
					visit(d.action)
				}
			}
		}
		for _, a := range n.actions {
			visit(a)
		}
		if expands && n.job != nil { // any of its expressions may be the one that multiplies or folds the rows
			n.output.meaning, n.output.rows = n.output.meaning.and(n.whole), slices.Clone(n.output.rows)
			for _, read := range n.job.reads {
				n.output.rows = append(n.output.rows, use{column: read.column})
			}
		}
	}
}

// noteChanges makes n a writer of the tables that a statement changes.
func (p *Project) noteChanges(n *node, a action) {
	for _, parts := range a.Changes {
		for _, e := range p.find(p.cat.find(parts, a.job), parts, a.job) {
			t := p.byEntry[e]
			for _, t := range append(p.namesakes(t), t) {
				if t == n || t.declared && n.hasTemporary(e.key) || slices.Contains(n.writes, t) {
					continue
				}
				if n.writes, t.writers = append(n.writes, t), append(t.writers, n); !t.declared && len(t.writers) == 1 {
					p.written = append(p.written, t)
					p.relation(t.entry)
				}
			}
			if a.job != n.job && a.Class == sqlparse.Build && slices.Equal(parts, a.Target) && !a.Temporary {
				if rows := newResolver(p.cat, a.job).guarded(); rows != nil && !rows.open {
					t.fills = append(t.fills, fill{n, rows})
				}
				a.tree = nil
			}
		}
	}
}

// A fill is the rows that a model inserts into a table.
type fill struct {
	by   *node
	rows *relation
}

func (n *node) hasTemporary(key string) bool {
	return slices.ContainsFunc(n.actions, func(a action) bool {
		return a.Temporary && len(a.Target) > 0 && strings.EqualFold(a.Target[len(a.Target)-1], key)
	})
}
