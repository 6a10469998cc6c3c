package script

import (
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// attached reads a trigger, a rule, a policy, a task or their like.
func (b *body) attached(s Statement, ts scan.Tokens) {
	object := parse.ObjectAt(ts)
	rest := ts.From(ts.PastName(nameAfter(ts, object)))
	b.unit.Table = s.On
	switch kind := ts[object]; {
	case kind.Is("trigger") && ts[0].Is("create"):
		b.unit.Name = s.Target
		b.trigger(rest)
	case kind.Is("rule") && s.On != nil:
		b.unit.Name = s.Target
		do := rest.Outermost("do")
		b.values(rest[:do].From(rest[:do].Outermost("where") + 1))
		b.ruleActions(rest.From(do + 1))
	case kind.Is("policy"):
		b.unit.Name = s.Target
		b.policy(rest)
	case kind.Is("alert"):
		b.block(rest.From(rest.Outermost("if", "exists", "action")))
	default:
		start := rest.Outermost("do", "as")
		if rest.At(start - 1).Is("execute") { // AS USER
			start += 1 + rest.From(start+1).Outermost("as")
		}
		b.block(rest.From(start + 1))
	}
}

func (b *body) trigger(ts scan.Tokens) {
	on := ts.Outermost("on")
	table := ts[min(on+1, len(ts)):ts.PastName(min(on+1, len(ts)))]
	if of := ts[:on].Index("update"); of >= 0 && ts.At(of+1).Is("of") {
		columns := ts[of+2 : on]
		b.readOf(columns[:columns.Outermost("or")].Text(b.source), table)
	}
	for i := on + 1 + len(table); i < len(ts); i++ {
		switch t := ts[i]; {
		case t.Is("table"):
			i = ts.Past(i+1, "as")
			b.unit.Transitions = append(b.unit.Transitions, ts.At(i).Name(b.dialect))
		case t.Is("follows", "precedes", "from"):
			i = ts.PastName(i+1) - 1
		case t.Is("when"):
			stop := i + ts[i:].Outermost("begin", "execute")
			b.values(ts[i+1 : stop])
			i = stop - 1
		case t.Is("execute") && ts.At(i+1).Is("function", "procedure"):
			b.unit.Calls = ts.NameAt(i+2, b.dialect)
			b.triggerArguments(ts.Inside(ts.PastName(i+2)), table)
			return
		case !triggerOptions[t.Key]:
			b.block(ts[i:])
			return
		}
	}
}

var triggerOptions = dialect.WordsOf("for each row statement referencing new old not deferrable initially immediate deferred")

// triggerArguments reads the columns that the arguments name, as those of tsvector_update_trigger do.
func (b *body) triggerArguments(arguments, table scan.Tokens) {
	if len(arguments) > 0 {
		b.hints = []string{arguments.Text(b.source)}
		b.readOf("0 + "+UnknownText, table)
	}
}

func (b *body) readOf(values string, table scan.Tokens) {
	if len(table) > 0 {
		b.query("SELECT "+values+" FROM ", table.Text(b.source), table[0])
	}
}

func (b *body) ruleActions(ts scan.Tokens) {
	for ts.At(0).Is("also", "instead", "nothing") {
		ts = ts[1:]
	}
	if inside := ts.Inside(0); len(inside)+2 == len(ts) {
		ts = inside
	}
	b.block(ts)
}

// policy reads PostgreSQL's conditions on a table, or Snowflake's expression of some parameters.
func (b *body) policy(ts scan.Tokens) {
	if arrow := ts.Outermost("->"); arrow < len(ts) {
		b.parameters(ts.Inside(ts.Index("(")))
		ts = ts[arrow+1:]
		b.values(ts[:ts.Outermost("comment", "exempt_other_policies")])
		return
	}
	table := ts[min(1, len(ts)):ts.PastName(min(1, len(ts)))]
	for i := 0; i < len(ts); i = ts.Closing(i) + 1 {
		if condition := ts.Inside(i); len(condition) > 0 && ts.At(i-1).Is("using", "check") {
			b.query("SELECT 1 FROM "+table.Text(b.source)+" WHERE ", condition.Text(b.source), condition[0])
		}
	}
}

// alteredTable reads what an ALTER TABLE works a column out from, and the columns that it hands to one of Snowflake's policies.
func (w *walker) alteredTable(s Statement) {
	ts := s.tokens()
	name := nameAfter(ts, parse.ObjectAt(ts))
	table := ts.From(name)[:ts.PastName(name)-name]
	b := w.newBody(s.Text, s.Place)
	for i := name; i < len(ts); i++ {
		var values scan.Tokens
		switch t := ts[i]; {
		case t.Is("policy", "function") && ts.At(ts.PastName(i+1)).Is("on", "using"):
			values = ts.Inside(ts.PastName(i+1) + 1)
		case t.Is("as"):
			values = ts.Inside(i + 1)
		}
		if len(values) > 0 {
			b.readOf(values.Text(s.Text), table)
		}
	}
}
