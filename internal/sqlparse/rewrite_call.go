package sqlparse

import "slices"

var (
	// Words that a bracket may follow without being functions.
	beforeBrackets = set(`exists any some row cube rollup sets table group pivot unpivot match_condition exclude
		rename top sample tablesample interval`)
	// Keywords in PostgreSQL that the other dialects also use as plain functions.
	keywordCalls = set(`like ilike rlike regexp insert collate position char nchar time timestamp current_date current_time
		current_timestamp current_user current_role current_schema localtime localtimestamp isnull user decimal
		normalize overlay treat xmlelement binary collation json_object json_array json_objectagg json_arrayagg`)
	// The argument of each function that is a date part, such as the "day" in DATEADD(day, 1, d).
	datePartArgument = map[string]int{"dateadd": 0, "datediff": 0, "date_part": 0, "date_trunc": 0, "timeadd": 0,
		"timediff": 0, "timestampadd": 0, "timestampdiff": 0, "extract": 0, "last_day": 1, "trunc": 1}
	dateParts = set(`year y yy yyy yyyy yr years yrs month mm mon mons months day d dd days dayofmonth dayofweek weekday dow
		dw dayofweekiso weekday_iso dow_iso dw_iso dayofyear yearday doy dy week w wk weeks weekofyear woy wy weekiso isoweek
		week_iso weekofyeariso weekofyear_iso quarter q qtr qtrs quarters yearofweek yearofweekiso hour h hh hr hours hrs
		minute m mi min minutes mins second s sec seconds secs millisecond ms msec milliseconds microsecond us usec
		microseconds nanosecond ns nsec nanosec nsecond nanoseconds nanosecs nseconds epoch_second epoch epoch_seconds
		epoch_millisecond epoch_milliseconds epoch_microsecond epoch_microseconds epoch_nanosecond epoch_nanoseconds
		timezone_hour tzh timezone_minute tzm year_month`)
)

func (p *pass) isCall(t token, afterOperand bool) bool {
	if t.is("like", "ilike", "rlike", "regexp") {
		return !afterOperand && (!p.last().is("not") || !at(p.out, len(p.out)-2).endsOperand())
	}
	return !leadsOperand[t.key] && !beforeBrackets[t.key] && !afterOperand
}

func (p *pass) call(i int) int {
	name, brackets := p.in[i], p.in[i+1]
	kids := brackets.kids
	if name.is("cast", "try_cast") && index(kids, "as") > 0 {
		as := index(kids, "as")
		p.cast(brackets, kids[:as], kids[as+1:])
		return i + 2
	}
	if at(kids, 0).is("select", "with") {
		p.emit(name, parens(brackets, p.query(kids)))
		return i + 2
	}
	if at(kids, 0).is("distinct") && at(p.in, i+2).is("within") {
		kids = kids[1:] // PostgreSQL refuses the two together
	}
	args := splitOn(keywordsToCommas(name, kids, p.dialect), ",")
	if name.is("convert") && p.dialect == MySQL && len(args) == 2 {
		p.cast(brackets, args[0], args[1])
		return i + 2
	}
	for n, arg := range args {
		if p.isDatePart(name, args, n) {
			args[n] = []token{literal(arg[0], arg[0].key)}
		} else if args[n] = p.query(p.lambda(arg)); len(args) > 1 || len(arg) > 1 {
			args[n] = p.star(args[n])
		}
	}
	if keywordCalls[name.key] || name.is("extract") {
		name = token{kind: verbatim, pos: name.pos, text: `"` + name.key + `"`}
	}
	p.emit(name, parens(brackets, commaList(args...)))
	return i + 2
}

func (p *pass) cast(near token, value, typ []token) {
	p.emit(keywords(near, "cast")...)
	p.emit(parens(near, slices.Concat(p.query(value), keywords(near, "as"), []token{exactName(near, spell(typ))})))
}

// keywordsToCommas flattens the likes of EXTRACT(a FROM b) into plain arguments.
func keywordsToCommas(name token, kids []token, d Dialect) []token {
	var separator string
	switch {
	case name.is("extract"):
		separator = "from"
	case name.is("position"):
		separator = "in"
	case name.is("convert") && d == MySQL:
		separator = "using"
	case name.is("group_concat") && index(kids, "separator") > 0:
		return kids[:index(kids, "separator")]
	default:
		return kids
	}
	return commaList(splitOn(kids, separator)...)
}

func (p *pass) isDatePart(name token, args [][]token, n int) bool {
	position, ok := datePartArgument[name.key]
	if p.dialect != Snowflake && !name.is("extract", "timestampadd", "timestampdiff") {
		return false // MySQL's DATEDIFF takes two dates
	}
	if !ok || n != position || len(args[n]) != 1 || !dateParts[args[n][0].key] {
		return false
	}
	return !name.is("trunc") || len(args[n][0].key) > 2 // TRUNC(x, d) may well round to d places
}

// lambda reduces "x -> body" to its body, with NULL for the parameters, which are no columns.
func (r *rewriter) lambda(arg []token) []token {
	arrow := index(arg, "->")
	if r.dialect != Snowflake || arrow < 1 {
		return arg
	}
	declared := arg[:arrow]
	if declared[0].isParens() {
		declared = declared[0].kids
	}
	var names []string
	for _, parameter := range splitOn(declared, ",") {
		if at(parameter, 0).isName() {
			names = append(names, parameter[0].name(r.dialect))
		}
	}
	return r.withoutNames(arg[arrow+1:], names)
}

func (r *rewriter) withoutNames(ts []token, names []string) []token {
	out := slices.Clone(ts)
	for i, t := range ts {
		switch {
		case t.kind == group:
			out[i].kids = r.withoutNames(t.kids, names)
		case t.isName() && !at(ts, i-1).is(".", ":", "::") && !at(ts, i+1).is(".") && !at(ts, i+1).isParens() &&
			slices.Contains(names, t.name(r.dialect)):
			out[i] = keywords(t, "null")[0]
		}
	}
	return out
}
