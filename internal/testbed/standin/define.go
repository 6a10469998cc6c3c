package standin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// define runs DDL.
func (s *session) define(q tokens, text string) error {
	if s.mood.StandardEdition && (q.has(maskingPolicy) || q.has(tag)) {
		return unsupported(maskingPolicy)
	}
	switch verb := q.next(); verb {
	case "GRANT", "REVOKE":
		return s.changeGrants(q, verb == "GRANT")
	case "CREATE":
		return s.create(q, text)
	case "ALTER":
		return s.alter(q)
	case "DROP":
		kind := q.takeOne(kinds...)
		mayBeAbsent := q.take("IF EXISTS")
		n := s.nameOf(kind, &q)
		if mayBeAbsent && s.objects[n] == nil {
			return nil
		}
		return s.drop(n)
	default:
		return invalid("syntax error at '%s'", verb)
	}
}

func (s *session) drop(n name) error {
	o, err := s.find(n, ownership)
	if err != nil {
		return err
	}
	delete(s.objects, n)
	s.dropped = append(s.dropped, n)
	if o.holdsRows() {
		return s.exec("DROP TABLE " + n.inSQLite())
	}
	return s.exec("DROP VIEW IF EXISTS " + n.inSQLite())
}

func (s *session) create(q tokens, text string) error {
	replaces, secure := q.take("OR REPLACE"), q.take("SECURE")
	kind := q.takeOne(kinds...)
	if kind == "" {
		return invalid("syntax error at '%s'", q[0])
	}
	mayExist := q.take("IF NOT EXISTS")
	o := &object{name: s.nameOf(kind, &q), kind: kind, owner: s.role, secure: secure}
	_, err := s.find(o.parent(), "CREATE "+kind)
	switch {
	case err != nil, s.objects[o.name] == nil:
	case mayExist:
		return nil
	case replaces:
		err = s.drop(o.name)
	default:
		err = invalid("Object '%s' already exists.", o.name)
	}
	if err == nil {
		err = s.build(o, q, text)
	}
	if err == nil {
		o.grants = s.futureGrants(o)
		s.objects[o.name] = o
	}
	return err
}

// build gives a new object what follows its name.
func (s *session) build(o *object, q tokens, text string) error {
	switch o.kind {
	case database:
		o.shared = q.take("FROM SHARE")
		public := name{o.database, "PUBLIC", ""}
		s.objects[public] = &object{name: public, kind: schema, owner: o.owner}
	case maskingPolicy:
		returns := q.after("RETURNS")
		o.returns, o.text = canonical(returns.until("->")), strings.TrimSpace(text[strings.Index(text, "->")+2:])
	case task:
		o.text = strings.TrimSpace(text[strings.Index(strings.ToUpper(text), " AS ")+4:])
	case view, materializedView, dynamicTable:
		o.text = text
		return s.buildFromQuery(o, q.after("AS"))
	case table, icebergTable:
		if q.take("AS") {
			return s.buildFromQuery(o, q)
		}
		for _, item := range q.bracketed() {
			if err := o.declare(item); err != nil {
				return err
			}
		}
		return s.exec("CREATE TABLE " + o.inSQLite() + " (" + o.declarations() + ")")
	}
	return nil
}

func (s *session) buildFromQuery(o *object, query tokens) error {
	query, err := s.translate(query)
	if err != nil {
		return err
	}
	if err := s.exec("CREATE VIEW " + o.inSQLite() + " AS " + query.String()); err != nil {
		return err
	}
	described, err := s.query("SELECT name, type FROM pragma_table_info(?)", unquote(o.inSQLite()))
	for _, row := range described.rows {
		o.columns = append(o.columns, &column{name: *row[0], typ: fromSQLiteType(*row[1])})
	}
	if err != nil || !o.holdsRows() {
		return err
	}
	return s.exec(fmt.Sprintf("DROP VIEW %s; CREATE TABLE %[1]s (%s); INSERT INTO %[1]s %[3]s", o.inSQLite(), o.declarations(), query))
}

var attributes = strings.Split("NOT NULL,NULL,DEFAULT,PRIMARY KEY,UNIQUE,IDENTITY,AUTOINCREMENT,AS,COLLATE,REFERENCES", ",")

// declare adds a column or a key. Of all constraints, only NOT NULL is enforced.
func (o *object) declare(item tokens) error {
	if item.take("PRIMARY KEY") {
		for _, part := range item.bracketed() {
			o.key = append(o.key, part.next())
			o.column(o.key[len(o.key)-1]).notNull = true
		}
		return nil
	}
	c := &column{name: item.next()}
	c.typ = canonical(item.until(attributes...))
	for len(item) > 0 {
		attribute := item.takeOne(attributes...)
		value := item.until(attributes...)
		switch attribute {
		case "PRIMARY KEY":
			o.key, c.notNull = []string{c.name}, true
		case "NOT NULL":
			c.notNull = true
		case "DEFAULT":
			c.defaultValue = value.String()
		case "IDENTITY", "AUTOINCREMENT":
			c.identity = true
		case "AS":
			c.expression = value[1 : len(value)-1].String()
		case "COLLATE":
			c.collation = value.next()
		}
	}
	if o.column(c.name) != nil {
		return invalid("column '%s' already exists", c.name)
	}
	if err := o.checkType(c.typ); err != nil {
		return err
	}
	o.columns = append(o.columns, c)
	return nil
}

// checkType refuses what Iceberg has no type for.
func (o *object) checkType(typ string) error {
	length := factsOf(typ).length
	isBounded := length != "" && length != "16777216" && length != "134217728" && length != "8388608"
	if o.kind == icebergTable && (isBounded || strings.HasPrefix(typ, "TIME") && !strings.HasSuffix(typ, "(6)")) {
		return invalid("Unsupported data type '%s' for iceberg tables.", typ)
	}
	return nil
}

func (o *object) declarations() string {
	var all []string
	for _, c := range o.columns {
		all = append(all, c.declaration())
	}
	return strings.Join(all, ", ")
}

func (c *column) declaration() string {
	text := backquote(c.name) + " " + sqliteType(c.typ)
	switch {
	case c.identity:
		text += " DEFAULT (NEXT_NUMBER())"
	case c.defaultValue != "":
		text += " DEFAULT " + c.defaultValue
	case c.expression != "":
		text += " AS (" + c.expression + ")"
	}
	if c.notNull {
		text += " NOT NULL"
	}
	return text
}

func (s *session) alter(q tokens) error {
	kind := q.takeOne(kinds...)
	o, err := s.find(s.nameOf(kind, &q), ownership)
	if err != nil {
		return err
	}
	if o.kind != kind {
		return invalid("%s is of the kind %s. Use ALTER %[2]s.", o.name, o.kind)
	}
	switch action := q.takeOne("ADD COLUMN", "DROP COLUMN", "DROP PRIMARY KEY", "RENAME COLUMN", "ALTER COLUMN", "MODIFY COLUMN"); action {
	case "":
		return s.govern(o, nil, q)
	case "ADD COLUMN":
		if q.take("IF NOT EXISTS") && o.column(unquote(q[0])) != nil {
			return nil
		}
		if err := o.declare(q); err != nil {
			return err
		}
		return s.exec("ALTER TABLE " + o.inSQLite() + " ADD COLUMN " + o.columns[len(o.columns)-1].declaration())
	case "DROP PRIMARY KEY":
		if o.key == nil {
			return invalid("the table has no primary key")
		}
		o.key = nil
		return nil
	default:
		return s.alterColumn(o, action, q)
	}
}

func (s *session) alterColumn(o *object, action string, q tokens) error {
	c := o.column(unquote(q[0]))
	if c == nil {
		return invalid("invalid identifier '%s'", q[0])
	}
	statement := "ALTER TABLE " + o.inSQLite() + " " + action + " " + q.String()
	q.next()
	switch {
	case action == "DROP COLUMN":
		o.columns = slices.DeleteFunc(o.columns, func(other *column) bool { return other == c })
		return s.exec(statement)
	case action == "RENAME COLUMN":
		c.name = unquote(q[1])
		return s.exec(statement)
	case q.take("SET DATA TYPE"):
		return c.retype(canonical(q))
	}
	return s.govern(o, c, q)
}

// retype allows what Snowflake does: a longer VARCHAR, or another precision at the same scale.
func (c *column) retype(typ string) error {
	from, to := factsOf(c.typ), factsOf(typ)
	oldLength, _ := strconv.Atoi(from.length)
	length, _ := strconv.Atoi(to.length)
	hasSize := from.name == "TEXT" || from.name == "NUMBER"
	if !hasSize || from.name != to.name || from.scale != to.scale || length < oldLength {
		return invalid("cannot change column %s from type %s to %s", c.name, c.typ, typ)
	}
	c.typ = typ
	return nil
}
