package enginetest

import (
	"fmt"
	"strings"
	"sync"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
)

// checkedAppend is the append of the table stage, as it is now, into stage2.
func (s subject) checkedAppend(loadID string) warehouse.Append {
	s.Helper()
	s.role.Grant(s, "append")
	db := s.connect()
	stage := s.find(db, "stage")
	job := warehouse.Append{Feed: "f", Source: warehouse.StageOf(stage), Target: stage.Name, LoadID: loadID}
	job.Target.Table += "2"
	job.Checked = rows.Request{Columns: columnNames(stage), Whole: true}
	job.Profile = s.scan(db, stage, job.Checked)
	return job
}

func (s subject) planAndAppend(db *warehouse.DB, job warehouse.Append) (warehouse.Appended, error) {
	c, err := db.Catalog(s.Context(), nil)
	if err != nil {
		return warehouse.Appended{}, err
	}
	plan, err := db.PlanAppend(s.Context(), job, c)
	if err != nil {
		return warehouse.Appended{}, err
	}
	return db.Append(s.Context(), plan, warehouse.Everything)
}

func appendEvolvesTarget(s subject) {
	appended := func(loadID string) string {
		done, err := s.planAndAppend(s.connect(), s.checkedAppend(loadID))
		s.check(err)
		return fmt.Sprintf("created=%t already=%t", done.Created, done.Already)
	}
	s.must("CREATE TABLE stage (a int)", "INSERT INTO stage VALUES (1)")
	s.want("the first load", appended("one"), "created=true already=false")
	s.want("its retry", appended("one"), "created=false already=true")
	s.must("DROP TABLE stage", "CREATE TABLE stage (b varchar(9), a int)", "INSERT INTO stage VALUES ('x', 2)")
	s.want("the second load", appended("two"), "created=false already=false")
	s.want("the target", s.bed.Text(s.T, "SELECT a, b FROM stage2 ORDER BY a"), "1|NULL\n2|x")
}

func racingWorkersAppendOnce(s subject) {
	s.must("CREATE TABLE stage (a int)", "INSERT INTO stage VALUES (1), (2)")
	job := s.checkedAppend("one")
	var workers sync.WaitGroup
	for range 6 {
		db := s.connect()
		workers.Go(func() {
			if _, err := s.planAndAppend(db, job); err != nil {
				s.Error(err)
			}
		})
	}
	workers.Wait()
	s.want("rows in the target", s.bed.Text(s.T, "SELECT count(*) FROM stage2"), "2")
}

func uncheckedRowsStay(s subject) {
	s.must("CREATE TABLE stage (a int)", "INSERT INTO stage VALUES (1)", "CREATE TABLE stage2 (a int)")
	s.role.Grant(s, "own", "stage2")
	job := s.checkedAppend("one")
	s.must("INSERT INTO stage VALUES (2)")
	_, err := s.planAndAppend(s.connect(), job)
	if !strings.Contains(fmt.Sprint(err), "changed while it was being checked") {
		s.Errorf("got %v", err)
	}
	s.want("rows in the target", s.bed.Text(s.T, "SELECT count(*) FROM stage2"), "0")
}

func newTargetIsNotTakenForDropped(s subject) {
	s.must("CREATE TABLE stage (a int)", "INSERT INTO stage VALUES (1)")
	db, job := s.connect(), s.checkedAppend("one")
	elsewhere := job // so that the table of loads is there already
	elsewhere.Target.Table += "3"
	_, err := s.planAndAppend(db, elsewhere)
	s.check(err)

	before, err := db.Catalog(s.Context(), nil)
	s.check(err)
	_, err = s.planAndAppend(s.connect(), job)
	s.check(err)
	plan, err := db.PlanAppend(s.Context(), job, before)
	s.check(err)
	if plan.Standing != warehouse.Retry {
		s.Error("the second worker would load the rows again")
	}
}
