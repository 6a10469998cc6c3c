package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
)

// A resolver walks one statement and records what it reads.
type resolver struct {
	cat     *catalog
	job     *job
	tree    *parse.Tree
	dialect *dialect.Dialect
	anyCase bool
	hasher  *hasher

	reads   []read
	readOf  map[columnID]int
	failure *parse.Error // the first thing that could not be resolved
	doubt   *parse.Error // the first thing that could only be guessed
	work    int

	locals   *scope      // what the routine around the statement gives it
	resolved []bool      // by offset, for the audit
	listed   []string    // likewise
	reached  []*relation // the tables that it names
}

// A read is all that one statement does with one column.
type read struct {
	column columnID
	roles  Roles
	how    How
	unsure bool
	via    *trail
	line   int // an offset until finish

	whole  Roles // in which it takes the column whole
	fields []Field
}

func newResolver(cat *catalog, j *job) *resolver {
	d := dialect.Of(j.doc.dialect)
	anyCase := d.ColumnNamesIgnoreCase || j.doc.dialect != cat.dialect || j.doc.Generated
	return &resolver{cat: cat, job: j, dialect: d, anyCase: anyCase, readOf: make(map[columnID]int, 32)}
}

func (r *resolver) fail(location int32, format string, args ...any) {
	if r.failure == nil {
		r.failure = &parse.Error{Offset: int(location), Reason: fmt.Sprintf(format, args...)}
	}
}

// maxWork bounds the walk, since a few lines of stars or recursion can ask for exponentially much.
const maxWork = 5_000_000

func (r *resolver) spendWork(work int) bool {
	r.work += work
	if r.work > maxWork {
		r.fail(0, "too intricate to resolve")
	}
	return r.work <= maxWork
}

// record notes a use at an offset in the statement, and that all of its part of the column is read.
func (r *resolver) record(u use, role Roles, offset int) {
	r.recordColumn(u, role, offset).addPart(u, role, false)
}

// recordColumn keeps, of several uses of a column, the shortest trail and then the first place.
func (r *resolver) recordColumn(u use, role Roles, offset int) *read {
	i, ok := r.readOf[u.column]
	if !ok {
		r.readOf[u.column] = len(r.reads)
		r.reads = append(r.reads, read{column: u.column, roles: role, how: u.how, unsure: u.unsure, via: u.via, line: offset})
		return &r.reads[len(r.reads)-1]
	}
	old := &r.reads[i]
	old.roles |= role
	old.how |= u.how
	surer := old.unsure && !u.unsure
	nearer := old.unsure == u.unsure && cmp.Or(u.via.len()-old.via.len(), offset-old.line) < 0
	if surer || nearer {
		old.unsure = u.unsure
		old.via = u.via
		old.line = offset
	}
	return old
}

// finish turns the reads' offsets into lines.
func (r *resolver) finish() []read {
	slices.SortFunc(r.reads, func(a, b read) int { return a.line - b.line })
	line := r.job.Line
	done := 0
	for i := range r.reads {
		offset := min(max(r.reads[i].line, 0), len(r.job.Text))
		line += strings.Count(r.job.Text[done:offset], "\n")
		r.reads[i].line = line
		done = offset
	}
	return slices.Clip(r.reads)
}

// A hit is an expression's reference to a field. Its role may still rise to Join before it is committed.
type hit struct {
	field    *field
	item     *item // the FROM item that the field belongs to
	role     Roles
	how      How
	indirect bool
	location int32

	in     How  // how it depends on its type
	isCast bool // so that nothing around it does

	part    part // of the field's value
	sealed  bool
	passing bool // the value is only handed on, and what takes it will say how much of it is read
}

// commit records the hits, and returns the uses that anything built on them inherits.
func (r *resolver) commit(hits ...hit) []use {
	uses := slices.Grow([]use(nil), len(hits))
	for _, h := range hits {
		if !r.spendWork(1 + len(h.field.from)) {
			break
		}
		offset := int(h.location)
		for _, u := range h.field.from {
			if u.how&ByName == 0 || h.how == ByName { // a column once named does not depend on its table's shape
				u.how |= h.how
			}
			u.how |= h.in
			u = u.into(h)
			u.indirect = u.indirect || h.indirect
			if u.role == 0 && h.role != Select {
				u.role = h.role
				if u.role == Join && u.indirect {
					u.role = Filter
				}
			}
			role := cmp.Or(u.role, Select)
			r.recordColumn(u, role, offset).addPart(u, role, h.passing && !u.sealed)
			uses = append(uses, u)
		}
	}
	return distinct(uses)
}

// consume reads every field of rel, as an output or a set operation does, and returns rel as so read.
func (r *resolver) consume(rel *relation, how How, location int32) *relation {
	return r.readAll(rel, hit{role: Select, how: ByStar | how, location: location})
}

// handOn is [resolver.consume] for what only gives the fields other names or more rows, and does not look into their values.
func (r *resolver) handOn(rel *relation, how How, location int32) *relation {
	return r.readAll(rel, hit{role: Select, how: ByStar | how, location: location, passing: true})
}

func (r *resolver) readAll(rel *relation, h hit) *relation {
	out := *rel
	out.fields = rel.present()
	for i, f := range out.fields {
		read := *f
		h.field = f
		read.from = r.commit(h)
		out.fields[i] = &read
	}
	return &out
}

// affectRows adds uses to those that decide rel's rows. Only a definition has any need of them.
func (r *resolver) affectRows(rel *relation, uses []use) {
	if r.job.entry != nil && r.spendWork(len(rel.rows)) {
		rel.rows = union(rel.rows, uses)
	}
}

// affectRowsByAll is for DISTINCT and its like, where every field decides the rows.
func (r *resolver) affectRowsByAll(rel *relation) {
	rel.logic = rel.logic.and(rel.fieldLogic())
	for _, f := range rel.fields {
		r.affectRows(rel, f.from)
	}
}

func (r *resolver) same(a, b string) bool { return a == b || r.anyCase && strings.EqualFold(a, b) }

// builtIn spells a name that the engine makes up, such as column1.
func (r *resolver) builtIn(name string) string {
	if r.dialect.UnquotedCase == dialect.Upper {
		return strings.ToUpper(name)
	}
	return name
}
