package script

import (
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// A Class says what a statement is for.
type Class uint8

// The classes.
const (
	Query       Class = iota // SELECT, and anything not recognised: it may read
	Inert                    // reads nothing: GRANT, COMMIT, CREATE INDEX
	Setting                  // changes the search path
	View                     // CREATE VIEW, ALTER VIEW … AS
	Build                    // CREATE TABLE AS, SELECT INTO, INSERT … SELECT
	Write                    // UPDATE, DELETE, MERGE, INSERT … VALUES, COPY FROM
	Export                   // COPY TO
	Routine                  // CREATE FUNCTION or PROCEDURE
	CreateTable              // with a list of columns, or with those of another; also a stream
	Alter                    // any other change to tables and types, DROP included
	Attached                 // code that the engine runs by itself: a trigger, a rule, a policy, a task
	Block                    // code that runs at once: DO, BEGIN … END, EXECUTE IMMEDIATE
	Include                  // has the client run another file
)

// holdsCode reports whether such a statement has others in it.
func (c Class) holdsCode() bool { return c == Routine || c == Attached || c == Block }

// A Header is what a statement's first words give away, whether or not it parses.
type Header struct {
	Class     Class
	Verb      string   // its first word, in lower case
	Target    []string // the name that it creates, alters or writes to
	Object    string   // the kind of thing that DDL is about, such as "view"
	On        []string // the table that a trigger, a rule or a policy belongs to
	Temporary bool
}

var (
	inertVerbs = dialect.WordsOf(`grant revoke show comment analyze analyse vacuum reindex cluster checkpoint commit rollback
		savepoint release abort discard deallocate close fetch move listen unlisten notify lock unlock reset unset start end
		truncate refresh describe desc pragma put get list ls remove rm undrop security reassign flush attach detach
		optimize repair check checksum kill purge install uninstall xa help import`)
	// Outside a block these show that its start was not recognised, and that it has been divided.
	proceduralVerbs = dialect.WordsOf(`if elseif elsif else while for foreach loop repeat until case let return exception
		assert raise break continue leave iterate`)
)

// header takes a statement for a query if it has one in it, whatever it starts as. A lost semicolon then makes a gap.
func (o *outline) header() Header {
	h := o.headerByVerb()
	if o.reads && (h.Class == Inert || h.Class == Setting || h.Class == Alter) {
		h = Header{Class: Query}
	}
	h.Verb = o.head[0].Key
	h.Temporary = h.Temporary || len(h.Target) == 1 && strings.IndexAny(h.Target[0], o.dialect.Grammar.NameSigns) == 0
	return h
}

func (o *outline) headerByVerb() Header {
	verb := o.head[0]
	switch verb.Key {
	case "create", "define", "alter", "drop", "rename":
		return o.objectHeader()
	case "copy":
		return o.copyHeader()
	case "export":
		if o.asQuery {
			return Header{Class: Export}
		}
		return Header{Class: Inert}
	case "cache":
		return o.cacheHeader()
	case "update", "delete":
		return o.changeHeader()
	case "use":
		return Header{Class: Setting}
	case "insert", "replace", "merge", "load":
		return o.intoHeader()
	}
	switch {
	case o.isBlock():
		return Header{Class: Block}
	case verb.Is("select", "with") && len(o.into) > 0:
		return o.intoHeader()
	case o.selects && !verb.Is("grant", "revoke"):
		return Header{Class: Query}
	case verb.Is("set") && o.head.Index("search_path", "schema") > 0:
		return Header{Class: Setting}
	case inertVerbs[verb.Key], o.dialect.Grammar.InertVerbs[verb.Key],
		verb.Is("set", "begin", "execute") && !o.quotes, verb.Is("prepare") && o.head.At(1).Is("transaction"):
		return Header{Class: Inert}
	}
	return Header{Class: Query}
}

func (o *outline) isBlock() bool {
	switch verb, next := o.head[0], o.head.At(1); verb.Key {
	case "begin":
		return !startsTransaction(next) && !next.Is("deferrable")
	case "declare", "with":
		return o.holdsCode
	case "do":
		return next.Kind == scan.String || next.Is("language")
	case "execute":
		return next.Is("immediate")
	case "prepare":
		return o.head.At(2).Is("from")
	}
	return proceduralVerbs[o.head[0].Key] || o.dialect.Grammar.ExportVerbs[o.head[0].Key] || startsWithLabel(o.head)
}

// nameAfter returns where an object's name starts, given where the word before it stands.
func nameAfter(ts scan.Tokens, i int) int {
	return ts.Past(ts.Past(ts.Past(i+1, "if", "not", "exists"), "if", "exists"), "only")
}

// targetAfter returns the name that follows a position.
func targetAfter(ts scan.Tokens, i int, d *dialect.Dialect) []string {
	start := nameAfter(ts, i)
	if !ts.Spell(start, "identifier", "(") {
		return ts.NameAt(start, d)
	}
	if argument := ts.At(start + 2); argument.Kind == scan.String {
		if name, ok := scan.ParseName(argument.Unquote(d), d); ok {
			return name
		}
	}
	return []string{scan.Wild}
}

// changeHeader gives an UPDATE or a DELETE a target only if no other table may be changed.
func (o *outline) changeHeader() Header {
	i := 0
	for o.head.At(i+1).Is("low_priority", "quick", "ignore", "from") {
		i++
	}
	if o.head.At(i + 1).Is("or") {
		i += 2
	}
	tables := o.head[:o.head.Outermost("set", "where", "using")]
	if tables.Index(",", "join") >= 0 {
		return Header{Class: Write}
	}
	return Header{Class: Write, Target: targetAfter(o.head, i, o.dialect)}
}

func (o *outline) intoHeader() Header {
	if o.into == nil && o.head[0].Is("insert", "merge", "load") { // which some engines let go without INTO
		o.into = o.head.From(max(o.head[:min(len(o.head), 3)].Index("overwrite"), 0) + 1)
	}
	i := 0
	for o.into.At(i).Is("temp", "temporary", "unlogged", "table") && o.into.At(i+1).IsName() && !o.into.At(i+1).Is("from", "select") {
		i++
	}
	h := Header{Class: Write, Target: targetAfter(o.into, i-1, o.dialect), Temporary: i > 0 && o.into[0].Is("temp", "temporary")}
	switch verb := o.head[0]; {
	case verb.Is("load") && !o.head.At(1).Is("data", "xml"): // a library
		return Header{Class: Inert}
	case o.into.Spell(o.into.Past(0, "local"), "directory") && o.head.At(1).Is("overwrite"):
		return Header{Class: Export}
	case verb.Is("select", "with") && !o.writes && !o.dialect.Grammar.SelectIntoMakesTable:
		return Header{Class: Query} // into a variable or a file
	case verb.Is("insert") && o.head.At(o.head.Past(1, "overwrite")).Is("all", "first"):
		return Header{Class: Write}
	case o.selects && !verb.Is("merge") && len(h.Target) > 0:
		h.Class = Build
	}
	return h
}

func (o *outline) cacheHeader() Header {
	table := o.head.Past(1, "lazy")
	if o.head.At(table).Is("table") && o.selects {
		return Header{Class: View, Target: targetAfter(o.head, table, o.dialect), Temporary: true}
	}
	return Header{Class: Query}
}

func (o *outline) copyHeader() Header {
	switch next := o.head.At(1); {
	case next.Is("files") && o.head.At(2).Is("into") && !o.selects:
		return Header{Class: Inert}
	case next.Is("into") && o.head.PastName(2) > 2:
		return Header{Class: Write, Target: targetAfter(o.head, 1, o.dialect)}
	case !next.Is("into") && !o.copyTo:
		return Header{Class: Write, Target: targetAfter(o.head, 0, o.dialect)}
	}
	return Header{Class: Export}
}

func (o *outline) objectHeader() Header {
	i := parse.ObjectAt(o.head)
	object := o.head.At(i)
	h := Header{Class: o.objectClass(object)}
	if i < 0 && o.head[0].Is("create") && o.namesSource { // as a model or a flow does, with no SELECT
		return Header{Class: Query}
	}
	if h.Class == Inert || h.Class == Query {
		return h
	}
	h.Object, h.Target = object.Key, targetAfter(o.head, i, o.dialect)
	h.Temporary = o.head[:i].Index("temp", "temporary", "volatile") > 0
	if on := o.head.From(i).Outermost("on"); object.Is("trigger", "rule", "policy") && i+on < len(o.head) {
		if o.head.At(i + on + 2).Is("to") { // a rule names its event first
			on += 2
		}
		h.On = targetAfter(o.head, i+on, o.dialect)
	}
	return h
}

func (o *outline) objectClass(object scan.Token) Class {
	creates, drops := o.head[0].Is("create", "define"), o.head[0].Is("drop")
	switch object.Key {
	case "table", "tables", "stream":
		return o.tableClass(object)
	case "view":
		if creates || o.selects {
			return View
		}
		if drops || o.head.Index("rename") >= 0 || o.head.Spell(o.head.Index("set"), "set", "schema") {
			return Alter
		}
	case "function", "procedure":
		if creates {
			return Routine
		}
		if drops {
			return Alter
		}
	case "trigger", "rule", "policy", "task", "event", "alert", "pipe":
		if drops {
			return Alter
		}
		return Attached
	case "publication": // which may list columns
		return Query
	case "domain":
		return Alter
	case "schema", "database":
		if drops {
			return Alter
		}
	}
	if o.selects && o.head.Index("privileges") < 0 {
		return Query
	}
	return Inert
}

func (o *outline) tableClass(object scan.Token) Class {
	switch creates := o.head[0].Is("create", "define"); {
	case object.Is("stream") && !creates && !o.head[0].Is("drop"):
		return Inert
	case !creates:
		return Alter
	case o.asQuery || o.selects:
		return Build
	}
	return CreateTable
}
