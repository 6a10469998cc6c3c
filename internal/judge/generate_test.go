package judge

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/manifests"
)

// A column's type follows from its name, so that columns of one name can be joined.
type column struct{ name, typ string }

var pool = []column{
	{"id", "integer"}, {"k", "integer"}, {"n", "integer"}, {"m", "integer"}, {"name", "text"}, {"code", "text"}, {"note", "text"},
	{"day", "date"}, {"due", "date"}, {"price", "numeric(9,2)"},
}

// A relation is a table, a view or a query.
type relation struct {
	name    string
	sql     string // of a view or a query
	columns []column
	views   []string // that it reads, at any depth
}

type generator struct {
	*rand.Rand
	engine
	relations []relation
	used      []string // the views that the query in hand reads
	names     int
}

func newGenerator(seed int, e engine) *generator {
	return &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), engine: e}
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) table(name string) relation {
	t := relation{name: name}
	for _, i := range g.Perm(len(pool))[:3+g.IntN(3)] {
		t.columns = append(t.columns, pool[i])
	}
	return t
}

// value is one of a few, so that joins match and rows repeat.
func (g *generator) value(typ string) string {
	n := 1 + g.IntN(3)
	return map[string]string{
		"integer":      fmt.Sprint(n),
		"text":         fmt.Sprintf("'%c'", 'a'+n),
		"date":         fmt.Sprintf("%s'2027-01-0%d'", g.datePrefix, n),
		"numeric(9,2)": fmt.Sprint(n, ".25"),
	}[typ]
}

// An item is a relation in a FROM.
type item struct {
	alias   string
	columns []column
}

// reference names a column of a type, or of any if typ is empty. It often leaves out the qualifier, which lets a new column capture it.
func (g *generator) reference(items []item, typ string) (string, column) {
	for range 8 {
		it := pick(g, items...)
		c := pick(g, it.columns...)
		if typ == "" || c.typ == typ {
			having := slices.DeleteFunc(slices.Clone(items), func(o item) bool { return !slices.Contains(o.columns, c) })
			if g.chance(45) && len(having) == 1 {
				return g.dressed(c.name), c
			}
			return g.dressed(it.alias + "." + c.name), c
		}
	}
	return g.value(typ), column{g.fresh("c"), typ}
}

// dressed sometimes puts a reference in one of the engine's own forms.
func (g *generator) dressed(reference string) string {
	for g.forms != nil && g.chance(25) {
		reference = strings.ReplaceAll(pick(g, g.forms...), "§", reference)
	}
	return reference
}

func (g *generator) source(depth int, lateral []item) (string, item) {
	it, r := item{alias: g.fresh("r")}, pick(g, g.relations...)
	sql := r.name
	if depth > 0 && g.chance(35) {
		if !g.chance(25) || !g.isPostgres {
			lateral = nil
		}
		r = g.query(depth-1, lateral)
		sql = map[bool]string{true: "LATERAL "}[lateral != nil] + "(" + r.sql + ")"
	}
	sql += " " + it.alias
	it.columns = slices.Clone(r.columns)
	if r.name != "" && r.sql != "" && r.name[0] == 'v' {
		g.used = append(append(g.used, r.name), r.views...)
	}
	if g.chance(6) && g.isPostgres {
		it.columns[0].name = g.fresh("c")
		sql += " (" + it.columns[0].name + ")"
	}
	return sql, it
}

// from returns a FROM, its items, what * stands for, and the conditions of any comma join.
func (g *generator) from(depth int) (sql string, items []item, star []column, conditions []string) {
	sql, first := g.source(depth, nil)
	items, star = []item{first}, first.columns
	for len(items) < 3 && g.chance(45) {
		right, it := g.source(depth, items)
		ours, c := g.reference(items, "")
		theirs, _ := g.reference([]item{it}, c.typ)
		shared := slices.DeleteFunc(slices.Clone(star), func(c column) bool { return !slices.Contains(it.columns, c) })
		join, kind := pick(g, " JOIN ", " JOIN ", " LEFT JOIN "), g.IntN(10)
		switch {
		case kind < 2 && len(shared) > 0:
			sql, shared = sql+join+right+" USING ("+shared[0].name+")", shared[:1]
		case kind < 3:
			sql += " NATURAL" + join + right
		case kind < 5:
			sql, shared, conditions = sql+" CROSS JOIN "+right, nil, append(conditions, ours+" = "+theirs)
		default:
			sql, shared = sql+join+right+" ON "+ours+" = "+theirs, nil
		}
		items = append(items, it)
		unshared := slices.DeleteFunc(slices.Concat(star, it.columns), func(c column) bool { return slices.Contains(shared, c) })
		star = slices.Concat(shared, unshared)
	}
	return sql, items, star, conditions
}

func (g *generator) condition(depth int, items []item) string {
	ref, c := g.reference(items, "")
	if depth == 0 || g.chance(55) {
		return ref + pick(g, " = ", " <> ", " > ", " <= ") + g.value(c.typ)
	}
	from, inner, _, conditions := g.from(0)
	other, _ := g.reference(inner, c.typ)
	if g.chance(50) {
		return ref + pick(g, " IN", " NOT IN") + " (SELECT " + other + " FROM " + from + where(conditions) + ")"
	}
	return pick(g, "", "NOT ") + "EXISTS (SELECT " + pick(g, "1", "*") + " FROM " + from + where(append(conditions, other+" = "+ref)) + ")"
}

func where(conditions []string) string {
	return strings.TrimSuffix(" WHERE "+strings.Join(conditions, " AND "), " WHERE ")
}

func (g *generator) expression(depth int, items []item) (string, column) {
	ref, c := g.reference(items, "")
	other, _ := g.reference(items, c.typ)
	named := column{g.fresh("c"), c.typ}
	if g.chance(20) { // an alias that a column also has, or may come to have
		named.name = pick(g, slices.DeleteFunc(slices.Clone(pool), func(o column) bool { return o.typ != c.typ })...).name
	}
	kind := g.IntN(16)
	switch {
	case kind == 0:
		ref = "coalesce(" + ref + ", " + other + ")"
	case kind == 1:
		ref = "CASE WHEN " + g.condition(0, items) + " THEN " + ref + " END"
	case kind == 2:
		partition, _ := g.reference(items, "")
		ref = "max(" + ref + ") OVER (PARTITION BY " + partition + " ORDER BY " + other + ")"
	case kind == 3 && g.isPostgres:
		ref, named = "CAST("+pick(g, items...).alias+" AS text)", column{g.fresh("c"), "text"}
	case kind == 4 && depth > 0:
		from, inner, _, conditions := g.from(0)
		value, _ := g.reference(inner, c.typ)
		key, _ := g.reference(inner, c.typ)
		ref = "(SELECT min(" + value + ") FROM " + from + where(append(conditions, key+" = "+ref)) + ")"
	case kind == 5 && g.computes && c.typ == "integer":
		ref = pick(g, ref+" / 2", "(sum("+ref+") OVER () / 4)::int", ref+" % 2")
	case kind == 6 && g.computes:
		ref, named = "'#' || "+ref, column{g.fresh("c"), "text"}
	case kind > 6 && (g.forms == nil || !strings.HasSuffix(ref, ")")):
		return ref, c
	case kind > 4 && !g.isPostgres:
		return ref + " '" + named.name + "'", named
	}
	return ref + " AS " + named.name, named
}

func (g *generator) query(depth int, outer []item) (q relation) {
	known := len(g.relations)
	defer func() { g.relations = g.relations[:known] }()
	if depth > 0 && g.chance(20) {
		cte := g.query(depth-1, nil)
		cte.name = g.fresh("w")
		q.sql, g.relations = "WITH "+cte.name+" AS ("+cte.sql+") ", append(g.relations, cte, cte)
	}
	from, items, star, conditions := g.from(depth)
	for g.chance(35) {
		conditions = append(conditions, g.condition(depth, slices.Concat(items, outer)))
	}
	var targets []string
	tail := ""
	kind := g.IntN(10)
	switch {
	case kind < 2:
		targets, q.columns = []string{"*"}, star
	case kind < 3:
		it := pick(g, items...)
		targets, q.columns = []string{it.alias + ".*"}, it.columns
	case kind < 5:
		key, c := g.reference(items, "")
		value, v := g.reference(items, "")
		v.name = g.fresh("c")
		alias := pick(g, c.name, pick(g, slices.DeleteFunc(slices.Clone(pool), func(o column) bool { return o.typ != c.typ })...).name)
		targets = []string{key + " AS " + alias, "max(" + value + ") AS " + v.name, g.count + " AS count"}
		q.columns = []column{{alias, c.typ}, v, {"count", "integer"}}
		by := pick(g, "1", key, alias)
		// If the alias is an input's name too, MariaDB groups by that input, and lets the expression take its value from any row.
		if g.dialect == manifests.MySQL && by == alias && alias != c.name && strings.Contains(key, "(") {
			by = key
		}
		tail = " GROUP BY " + by
	default:
		for range 1 + g.IntN(3) {
			if sql, c := g.expression(depth, items); !slices.Contains(q.columns, c) {
				targets, q.columns = append(targets, sql), append(q.columns, c)
			}
		}
	}
	core := "SELECT " + pick(g, "", "", "", "", "DISTINCT ") + strings.Join(targets, ", ") + " FROM " + from + where(conditions) + tail
	switch kind := g.IntN(12); kind {
	case 0:
		other, inner, _, conditions := g.from(0)
		var same []string
		for _, c := range q.columns {
			ref, _ := g.reference(inner, c.typ)
			same = append(same, ref)
		}
		core += pick(g, " UNION ", " UNION ALL ", " EXCEPT ") + "SELECT " + strings.Join(same, ", ") + " FROM " + other + where(conditions)
	case 1, 2:
		core += " ORDER BY " + pick(g, fmt.Sprint(1+g.IntN(len(q.columns))), pick(g, q.columns...).name) + g.firstRows
	}
	q.sql += core
	return q
}

// named makes a view or a report.
func (g *generator) named(name string) relation {
	g.used = nil
	q := g.query(pick(g, 0, 1, 1, 2), nil)
	q.name, q.views = name, g.used
	return q
}
