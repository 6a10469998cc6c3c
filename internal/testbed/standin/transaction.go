package standin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A lock is on a whole table. UPDATE, DELETE and MERGE keep it until their transaction ends, and INSERT takes none.
type lock struct {
	holder  *session
	waiters int
}

const mostWaiters = 20

func (s *session) takeLock(o *object) error {
	if o.lock.holder != nil && o.lock.holder != s && o.lock.waiters >= mostWaiters {
		const message = "Your statement was aborted because the number of waiters for this lock exceeds the 20 statements limit."
		return &refusal{"000625", "57014", message}
	}
	aborts := s.aborts
	o.lock.waiters++
	free := s.await(func() bool { return o.lock.holder == nil || o.lock.holder == s || s.aborts != aborts })
	o.lock.waiters--
	if !free || s.aborts != aborts {
		return &refusal{"000604", "57014", "SQL execution canceled"}
	}
	o.lock.holder = s
	s.catchUp()
	return nil
}

// catchUp lets a session see what others have committed.
func (s *session) catchUp() {
	if s.lagging {
		s.lagging = false
		_ = s.exec("COMMIT")
	}
}

// A draft is a transaction's own copy of a table, since SQLite has only one writer. As a temporary table, it hides the original.
type draft struct {
	*object
	lastRow string // the greatest rowid that was copied
}

func (o *object) storedColumns() string {
	var names []string
	for _, c := range o.columns {
		if c.expression == "" {
			names = append(names, backquote(c.name))
		}
	}
	return strings.Join(names, ", ")
}

func (s *session) startDraft(o *object) error {
	if slices.ContainsFunc(s.drafts, func(d draft) bool { return d.object == o }) {
		return nil
	}
	s.drafts = append(s.drafts, draft{o, s.cell("SELECT coalesce(max(rowid), 0) FROM " + o.inSQLite())})
	const copyRows = "CREATE TEMP TABLE %[1]s (%[2]s); INSERT INTO temp.%[1]s (rowid, %[3]s) SELECT rowid, %[3]s FROM main.%[1]s"
	return s.exec(fmt.Sprintf(copyRows, o.inSQLite(), o.declarations(), o.storedColumns()))
}

func (s *session) commit() error {
	defer s.rollBack()
	if len(s.drafts) == 0 {
		return nil
	}
	s.committing++
	s.changed.Broadcast()
	if !s.await(func() bool { return s.committing >= s.mood.CommitTogether }) {
		return invalid("only %d transactions came to commit together", s.committing)
	}
	s.catchUp()
	for _, d := range s.drafts {
		publish := "INSERT INTO main.%[1]s (%[2]s) SELECT %[2]s FROM temp.%[1]s WHERE rowid > %[3]s"
		if d.lock.holder == s { // others can only have added rows
			publish = "DELETE FROM main.%[1]s WHERE rowid <= %[3]s; INSERT INTO main.%[1]s (%[2]s) SELECT %[2]s FROM temp.%[1]s"
		}
		if err := s.exec(fmt.Sprintf(publish, d.inSQLite(), d.storedColumns(), d.lastRow)); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) rollBack() {
	for _, d := range s.drafts {
		_ = s.exec("DROP TABLE temp." + d.inSQLite())
	}
	s.drafts, s.inTx = nil, false
	for _, o := range s.objects {
		if o.lock.holder == s {
			o.lock.holder = nil
		}
	}
	s.changed.Broadcast()
}

// write runs DML, and returns the number of rows that it changed.
func (s *session) write(q tokens) (changed int, err error) {
	verb := q.next()
	q.takeOne("INTO", "FROM")
	target, err := s.find(s.nameOf(table, &q), strings.Replace(verb, "MERGE", "UPDATE", 1))
	if err != nil {
		return 0, err
	}
	if !target.holdsRows() {
		return 0, invalid("%s is a %s, and cannot be written to", target.name, target.kind)
	}
	if !s.inTx {
		s.catchUp()
		defer s.rollBack()
	}
	if verb != "INSERT" {
		err = s.takeLock(target)
	}
	if err == nil && s.inTx {
		err = s.startDraft(target)
	}
	if err == nil {
		q, err = s.translate(q)
	}
	if err != nil {
		return 0, err
	}
	for _, statement := range asSQLite(verb, target.inSQLite(), q) {
		if err := s.exec(statement); err != nil {
			return 0, err
		}
		if n, _ := strconv.Atoi(s.cell("SELECT changes()")); strings.HasPrefix(statement, "/* counts */") {
			changed += n
		}
	}
	return changed, nil
}

// asSQLite is given what follows the table's name.
func asSQLite(verb, target string, rest tokens) []string {
	const counts = "/* counts */ "
	switch verb {
	case "INSERT":
		return []string{counts + "INSERT INTO " + target + " " + rest.String()}
	case "UPDATE":
		return []string{counts + "UPDATE " + target + " " + rest.String()}
	case "DELETE":
		return []string{counts + "DELETE FROM " + target + " " + rest.String()}
	}
	aliased := target + " AS " + rest.until("USING").String()
	rest.take("USING")
	source := rest.until("ON")
	rest.take("ON")
	matches := "(" + rest.until("WHEN").String() + ")"
	statements := []string{
		"DROP TABLE IF EXISTS temp.unmatched",
		fmt.Sprintf("CREATE TEMP TABLE unmatched AS SELECT * FROM %s WHERE NOT EXISTS (SELECT 1 FROM %s WHERE %s)", source, aliased,
			matches),
	}
	if rest.take("WHEN MATCHED") {
		matches += " " + rest.until("THEN").String()
		rest.take("THEN UPDATE")
		changes := rest.until("WHEN NOT MATCHED")
		statements = append(statements, fmt.Sprintf("%sUPDATE %s %s FROM %s WHERE %s", counts, aliased, changes, source, matches))
	}
	if rest.take("WHEN NOT MATCHED THEN INSERT") {
		columns := rest.until("VALUES")
		values, alias := rest[2:len(rest)-1], source[len(source)-1]
		statements = append(statements, fmt.Sprintf("%sINSERT INTO %s %s SELECT %s FROM unmatched %s", counts, target, columns,
			values, alias))
	}
	return statements
}
