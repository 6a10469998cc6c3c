package warehouse

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

// attempt goes once through an append: it locks the target, looks at its earlier loads, alters it, and moves the rows.
func (a *appender) attempt() error {
	if a.stale {
		if err := a.replan(); err != nil {
			return err
		}
	}
	a.result = Appended{LoadID: a.job.id(), Statements: a.progress.committedDDL()}
	if !a.Loads() {
		a.skip(a.Standing, a.Earlier)
		return nil
	}
	if i := slices.IndexFunc(a.Obstacles, func(o Obstacle) bool { return o.Harmful }); i >= 0 {
		return a.Problem("%s; no row was appended", a.Obstacles[i].Cause).Try("%s", a.Obstacles[i].Fix)
	}
	if err := a.prepareLog(); err != nil {
		return err
	}
	log, err := a.lockTarget()
	if err != nil {
		return err
	}
	compared, err := a.compareWithEarlierLoads(a.Session, log)
	if err != nil {
		return err
	}
	if compared.standing == Retry {
		a.skip(Retry, compared.earlier)
		return nil
	}
	if err := a.checkStanding(compared.standing); err != nil {
		return err
	}
	if _, err := a.apply(a.rejectsDDL()...); err != nil {
		return err
	}
	if err := a.alterTarget(); err != nil {
		return err
	}
	return a.moveRows(log, compared)
}

func (a *appender) skip(s Standing, id string) {
	a.result = Appended{LoadID: id, Already: s == Retry, Reused: s == ReusedID, Statements: []string{}}
}

// apply lists statements in the result and, unless this is a dry run, runs them. It returns the rows that the last one touched.
func (a *appender) apply(statements ...string) (touched int64, err error) {
	for _, statement := range statements {
		a.result.Statements = append(a.result.Statements, statement)
		if a.extent == OnlySQL {
			continue
		}
		if touched, err = a.Exec(statement); err != nil {
			return 0, err
		}
	}
	return touched, nil
}

// lock begins work on a table, in a transaction if DDL can be part of one, and reads the catalogue as it is now.
func (a *appender) lock(table manifests.Name) (Catalog, error) {
	if !a.db.syntax.DDLCommits {
		if _, err := a.apply(a.db.syntax.Begin); err != nil {
			return Catalog{}, err
		}
	}
	if a.extent != OnlySQL {
		was := a.progress.setWaiting(behindAppend)
		if err := a.loader.Lock(a.Session, table, a.timeouts()); err != nil {
			return Catalog{}, err
		}
		a.progress.setWaiting(was)
	}
	return a.catalogFor(a.job)
}

// lockTarget also makes sure that the plan is still for the tables that are there.
func (a *appender) lockTarget() (AppendLog, error) {
	c, err := a.lock(a.job.Target)
	if err != nil {
		return AppendLog{}, err
	}
	target, exists := c.find(a.job.Target)
	altered := exists && !reflect.DeepEqual(target, a.target)
	if exists != a.targetExists || altered {
		return AppendLog{}, errPlanStale
	}
	if a.job.Rejecting != nil {
		a.rejectsTable, _ = c.find(a.job.Rejecting.Table)
	}
	return a.logOf(a.job.Target, c), nil
}

// prepareLog is a short piece of work of its own, since the appends into every target of the schema share the table.
func (a *appender) prepareLog() error {
	if a.logIsReady {
		return nil
	}
	c, err := a.lock(a.logName)
	if err != nil {
		return err
	}
	statements, err := a.logOf(a.job.Target, c).preparation(a.Session)
	if err != nil {
		return err
	}
	if !a.db.syntax.DDLCommits {
		statements = append(statements, "COMMIT")
	}
	_, err = a.apply(statements...)
	if a.syntax.ClaimByMerge && a.classify(err) == Refused {
		return fmt.Errorf("%w: %w", errPlanStale, err) // another worker may be upgrading it too
	}
	if err != nil || a.extent == OnlySQL {
		return err
	}
	return a.loader.Unlock(a.Session)
}

// alterTarget creates the target, or adds and widens its columns.
func (a *appender) alterTarget() error {
	a.result.Changes = append(a.progress.committedDDL(), a.ddl...)
	a.result.Created = slices.ContainsFunc(a.result.Changes, func(ddl string) bool { return strings.HasPrefix(ddl, "CREATE") })
	for _, statement := range a.ddl {
		if a.db.syntax.DDLCommits && a.extent != OnlySQL {
			a.progress.startDDL(statement)
		}
		_, err := a.apply(statement)
		a.progress.endDDL(err == nil, a.classify(err) != Unreachable)
		if err != nil {
			return err
		}
	}
	return nil
}

// moveRows inserts the rows, records the load, and commits.
func (a *appender) moveRows(log AppendLog, compared comparison) error {
	if a.db.syntax.DDLCommits {
		if a.extent == OnlyColumns {
			return nil
		}
		var statements []string
		if log.claims != nil && compared.targetEmptied { // within the transaction, it would lock out every other target's loads
			statements = append(statements, log.deleteStatement(a.job.Target, compared.lastSeq, ""))
		}
		if _, err := a.apply(append(statements, a.db.syntax.Begin)...); err != nil {
			return err
		}
	}
	if a.extent != OnlyColumns {
		if err := a.writeRows(); err != nil {
			return err
		}
		if err := a.recordLoad(log, compared); err != nil {
			return err
		}
	}
	a.progress.setCommitting(a.extent == Everything)
	_, err := a.apply("COMMIT")
	if a.classify(err) != Unreachable { // the server said no, as a deferred constraint may
		a.progress.setCommitting(false)
	}
	return err
}

func (a *appender) recordLoad(log AppendLog, compared comparison) error {
	var statements []string
	switch {
	case log.claims != nil: // no key is enforced, and the later of two records counts
		taken, err := a.apply(log.takeTurn(a.job.Feed, compared.lastTurn))
		if err != nil || taken == 0 && a.extent != OnlySQL {
			return cmp.Or(err, errPlanStale)
		}
	case compared.targetEmptied:
		statements = append(statements, log.deleteStatement(a.job.Target, compared.lastSeq, ""))
	case compared.idRecorded:
		sameLoad := sqltext.AllOf(log.equals("feed", a.job.Feed), log.equals("load_id", a.job.id()))
		statements = append(statements, log.deleteStatement(a.job.Target, compared.lastSeq, sameLoad))
	}
	record := loadRecord{
		id:         a.job.id(),
		feed:       a.job.Feed,
		digest:     a.job.Identity.Full.Digest(),
		keptDigest: a.job.Identity.Kept.Digest(),
		seq:        compared.lastSeq + 1,
		rows:       a.result.Rows + a.result.Updated,
	}
	if a.extent == OnlySQL {
		record.rows = a.job.Identity.Full.Rows
	}
	_, err := a.apply(append(statements, log.insertStatement(a.job.Target, record))...)
	return err
}
