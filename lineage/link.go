package lineage

import (
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/script"
)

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
		l := linker{project: p, model: n, definitions: definitions, visited: map[*job]bool{}}
		for _, a := range n.actions {
			l.visit(a)
		}
		if l.makesRows && n.job != nil {
			n.tieRowsToEverything()
		}
	}
}

// A linker follows one model's statements into the definitions that they name.
type linker struct {
	project     *Project
	model       *node
	definitions []definition
	visited     map[*job]bool
	makesRows   bool // it has met a function that multiplies or folds rows
}

func (l *linker) visit(a action) {
	if l.visited[a.job] || a.harmless() {
		return
	}
	l.visited[a.job] = true
	if !a.declares {
		l.project.noteChanges(l.model, a)
	}
	if l.definitions == nil {
		return
	}
	mentions := a.Mentions()
	for _, d := range l.definitions {
		if d.Defines == "*" || mentions.Has(d.Defines) {
			l.makesRows = l.makesRows || makesRows.MatchString(d.Logic)
			l.model.addPossibleRead(d.node)
			l.visit(d.action)
		}
	}
}

// tieRowsToEverything is for a model in which any expression may be the one that multiplies or folds the rows.
func (n *node) tieRowsToEverything() {
	n.output.logic = n.output.logic.and(n.allLogic)
	n.output.rows = slices.Clone(n.output.rows)
	for _, read := range n.job.reads {
		n.output.rows = append(n.output.rows, use{column: read.column})
	}
}

// noteChanges makes n a writer of the tables that a statement changes.
func (p *Project) noteChanges(n *node, a action) {
	for _, parts := range a.Changes {
		inserts := a.job != n.job && a.Class == script.Build && slices.Equal(parts, a.Target) && !a.Temporary
		for _, e := range p.find(p.cat.find(parts, a.job), parts, a.job) {
			table := p.byEntry[e]
			for _, t := range append(p.sameNamedModels(table), table) {
				if shadowed := t.declared && n.hasTemporary(e.key); !shadowed {
					p.addWriter(t, n)
				}
			}
			if inserts {
				p.addFill(table, n, a.job)
			}
		}
	}
}

func (p *Project) addWriter(table, writer *node) {
	if table == writer || slices.Contains(writer.writes, table) {
		return
	}
	writer.writes = append(writer.writes, table)
	table.writers = append(table.writers, writer)
	if !table.declared && len(table.writers) == 1 {
		p.written = append(p.written, table)
		p.relation(table.entry)
	}
}

// addFill resolves a statement that inserts into a table, and keeps its rows if their columns are known.
func (p *Project) addFill(table, writer *node, insert *job) {
	rows := newResolver(p.cat, insert).resolveOrRecover()
	if rows != nil && !rows.open {
		table.fills = append(table.fills, fill{writer, rows})
	}
	insert.tree = nil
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
