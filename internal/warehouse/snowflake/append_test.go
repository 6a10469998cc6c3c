package snowflake_test

import (
	"fmt"
	"testing"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/testbed/standin"
	"github.com/feedgate/feedgate/internal/warehouse"
)

// planned is the plan for a feed's append of the table STAGE into TARGET.
func planned(t *testing.T, db *warehouse.DB, feed, loadID string) *warehouse.Plan {
	t.Helper()
	c, err := db.Catalog(t.Context(), []string{"stage"})
	testbed.Check(t, err)
	stage, _, _ := c.Find("stage")
	job := warehouse.Append{Feed: feed, Source: warehouse.StageOf(stage), Target: stage.Name, LoadID: loadID}
	job.Target.Table = "TARGET"
	job.Checked = rows.Request{Columns: []string{"N"}, Whole: true}
	job.Profile, err = db.Scan(t.Context(), warehouse.StageOf(stage), job.Checked)
	testbed.Check(t, err)
	plan, err := db.PlanAppend(t.Context(), job, c)
	testbed.Check(t, err)
	return plan
}

func appendNow(t *testing.T, db *warehouse.DB, feed, loadID string) warehouse.Appended {
	t.Helper()
	done, err := db.Append(t.Context(), planned(t, db, feed, loadID), warehouse.Everything)
	testbed.Check(t, err)
	return done
}

// Two workers have the same load. Neither sees the other's record, and only one sees the loads of another feed.
func TestWorkersWithStaleReadsAppendOnce(t *testing.T) {
	t.Parallel()
	s := testbed.NewSnowflake(t)
	s.Must(t, "CREATE TABLE stage (n int)", "INSERT INTO stage VALUES (1)")
	signedIn := func() *warehouse.DB {
		db := open(t, at(s.URL))
		_, err := db.Catalog(t.Context(), nil)
		testbed.Check(t, err)
		return db
	}
	appendNow(t, signedIn(), "other", "0")
	s.SetMood(standin.Mood{ReadsLag: true})
	first := signedIn()
	for i := range 2 {
		appendNow(t, signedIn(), "other", fmt.Sprint(i+1))
	}
	second := signedIn()
	testbed.Want(t, appendNow(t, first, "f", "night").Already, "false")
	testbed.Want(t, appendNow(t, second, "f", "night").Already, "true")
	testbed.Want(t, s.Text(t, "SELECT count(*) FROM target"), "4")
}
