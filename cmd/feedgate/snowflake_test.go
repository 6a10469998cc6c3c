package main

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/testbed/standin"
)

// An account is a site whose connection w is to a stand-in for Snowflake, as a role with the documented grants.
type account struct {
	*site
	testbed.Snowflake
	role testbed.Role
}

func newAccount(t *testing.T, purposes ...string) account {
	t.Parallel()
	a := account{site: newSite(t), Snowflake: testbed.NewSnowflake(t)}
	a.now = time.Now()
	a.role = a.NewRole(t)
	for _, purpose := range append(purposes, "check") {
		a.role.Grant(t, purpose)
	}
	return a
}

func (a account) sql(statements ...string) { a.Helper(); a.Must(a.site, statements...) }
func (a account) policy(text string) {
	a.write("policy.toml", "connections.w.url = '"+a.role.URL+"'\n"+text)
}

func (a account) prints(code int, command string, pieces ...string) {
	a.Helper()
	testbed.WantIn(a.site, a.want(code, strings.Fields(command)...), pieces...)
}

func stagedFeed(name, stage, target string) string {
	const feed = "[feeds.%s]\nsource = { connection = 'w', table = '%s' }\ntarget = { connection = 'w', table = '%s' }\n"
	return fmt.Sprintf(feed, name, stage, target)
}

const landedFeed = "feeds.t.source = { connection = 'w', table = 't' }\n"

func TestSnowflakeViewsPastOnePage(t *testing.T) {
	testbed.SkipIfShort(t)
	a := newAccount(t)
	a.sql("CREATE TABLE t (early int, late int, elsewhere int, unread int)", "CREATE SCHEMA second", "CREATE TABLE other (n int)",
		"CREATE VIEW a AS SELECT early FROM t", "CREATE VIEW z AS SELECT late FROM t",
		"CREATE VIEW second.a AS SELECT elsewhere FROM public.t")
	for i := range 10_000 {
		a.sql(fmt.Sprintf("CREATE VIEW m%d AS SELECT n FROM other", i))
	}
	a.role.Grant(t, "views")
	a.sql("REVOKE DATABASE ROLE SNOWFLAKE.OBJECT_VIEWER FROM ROLE " + a.role.Name)
	a.policy("lineage.views = ['w']\n" + landedFeed)
	a.prints(0, "refs t", "Unread: UNREAD\n")
}

// No transaction may commit until all thirty are ready to, so none can have waited for another's lock.
func TestThirtyFeedsAppendAtOnceOnSnowflake(t *testing.T) {
	a := newAccount(t, "append")
	policy := ""
	for i := range 30 {
		a.sql(fmt.Sprintf("CREATE TABLE s%d AS SELECT %[1]d AS n", i))
		policy += stagedFeed(fmt.Sprint("f", i), fmt.Sprint("s", i), fmt.Sprint("t", i))
	}
	a.policy(policy)
	a.SetMood(standin.Mood{CommitTogether: 30})
	a.appendAtOnce(30, func(i int) string { return fmt.Sprint("f", i) })
	for i := range 30 {
		testbed.Want(t, a.Text(t, fmt.Sprint("SELECT n FROM t", i)), fmt.Sprint(i))
	}
}

func (a account) appendAtOnce(workers int, feed func(worker int) string) {
	var all sync.WaitGroup
	for i := range workers {
		all.Go(func() {
			if code, out := a.run("append", feed(i)); code != 0 {
				a.Errorf("%s: exit code %d\n%s", feed(i), code, out)
			}
		})
	}
	all.Wait()
}

func TestThirtyFeedsShareOneTargetOnSnowflake(t *testing.T) {
	a := newAccount(t, "append")
	policy := ""
	for i := range 30 {
		a.sql(fmt.Sprintf("CREATE TABLE s%d AS SELECT %[1]d AS n", i))
		policy += stagedFeed(fmt.Sprint("f", i), fmt.Sprint("s", i), "t")
	}
	a.policy(policy)
	a.appendAtOnce(30, func(i int) string { return fmt.Sprint("f", i) })
	testbed.Want(t, a.Text(t, "SELECT count(*), count(DISTINCT n) FROM t"), "30|30")
}

func daysAgo(days float64) time.Time {
	return time.Now().Add(-time.Duration(days * float64(24*time.Hour)))
}

func (a account) ran(at time.Time, queries ...string) {
	for _, query := range queries {
		a.Backdate(standin.Query{SQL: query, User: "ANA", Start: at})
	}
}

const withHistory = "lineage.history = ['w']\nlineage.exclude_users = ['loader']\n"

// Only the access history sees through the secure views.
func TestSnowflakeHistoryHasEveryKindOfStatement(t *testing.T) {
	a := newAccount(t, "history")
	kinds := map[string]string{
		"selected": "SELECT * FROM %s", "created": "CREATE TABLE made AS SELECT * FROM %s", "inserted": "INSERT INTO sink SELECT * FROM %s",
		"merged": "MERGE INTO sink USING %s v ON n = x WHEN MATCHED THEN DELETE", "updated": "UPDATE sink SET n = x FROM %s",
		"deleted": "DELETE FROM sink USING %s WHERE n = x", "unloaded": "COPY INTO @out FROM %s",
	}
	a.sql("CREATE TABLE t (selected int, created int, inserted int, merged int, updated int, deleted int, unloaded int, loaded int)",
		"CREATE TABLE sink (n int)", "CREATE TABLE made (x int)")
	for column, statement := range kinds {
		a.sql("CREATE SECURE VIEW v_" + column + " AS SELECT " + column + " AS x FROM t")
		a.ran(daysAgo(1), fmt.Sprintf(statement, "v_"+column))
	}
	a.ran(daysAgo(1), "UPDATE t SET loaded = loaded + 1") // the loader's own work
	a.policy(withHistory + landedFeed)
	a.prints(0, "refs t --refresh", "Unread: LOADED\n")
}

func TestSnowflakeHistoryComesInSlices(t *testing.T) {
	a := newAccount(t, "history")
	a.sql("CREATE TABLE t (recent int, crowded int, old int, unread int)")
	a.policy(withHistory + landedFeed)
	a.prints(0, "check")
	for hour := range 40 { // too many for one scan
		a.ran(daysAgo(20+float64(hour)/4), "SELECT recent FROM t")
	}
	for range 30 { // and too many for any
		a.ran(daysAgo(100), "SELECT crowded FROM t")
	}
	a.ran(daysAgo(300), "SELECT old FROM t")

	a.SetMood(standin.Mood{MostHistory: 20})
	a.prints(2, "refs t --refresh", "timed out", "is kept")
	a.prints(0, "refs t", "Unread: CROWDED, OLD, UNREAD\n", "has not been read yet")
	a.sql("ALTER TABLE t DROP COLUMN unread")
	a.prints(0, "check --dry-run", "[usage-unknown]")

	a.SetMood(standin.Mood{})
	a.prints(0, "refs t --refresh", "Unread: UNREAD\n")
	a.prints(0, "refs t.recent", "71 runs") // all of ANA's, each once
	a.prints(0, "check --dry-run", "[unread-column-dropped]")
}

func TestSnowflakeHistoryOverlapsAndBackfills(t *testing.T) {
	a := newAccount(t, "history")
	a.sql("CREATE TABLE t (usual int, late int, slow int, old int)")
	a.ran(daysAgo(0.05), "SELECT usual FROM t")
	a.ran(daysAgo(60), "SELECT old FROM t")
	a.policy(withHistory + "lineage.window = '30d'\n" + landedFeed)
	a.prints(0, "refs t --refresh", "Unread: LATE, SLOW, OLD\n")

	a.ran(daysAgo(0.05), "SELECT late FROM t")
	a.Backdate(standin.Query{SQL: "SELECT slow FROM t", User: "ANA", Start: daysAgo(1), End: a.now.Add(time.Minute)})
	a.prints(0, "refs t --refresh", "Unread: OLD\n")
	a.prints(0, "refs t.usual", "2 runs") // one that shows late adds none

	a.policy(withHistory + "lineage.window = '90d'\n" + landedFeed)
	a.prints(0, "refs t", "has not been read yet")
	a.prints(0, "refs t --refresh", "4 of 4 columns are read")
}

func TestSnowflakeHistoryWithoutTheGrant(t *testing.T) {
	a := newAccount(t)
	a.sql("CREATE TABLE t (buried int, busy int, old int)")
	a.ran(daysAgo(6), "SELECT buried FROM t")
	for i := range 10_000 { // which is all that one call gives
		a.ran(daysAgo(5-float64(i)/2500), "SELECT busy FROM t")
	}
	a.ran(daysAgo(60), "SELECT old FROM t")
	a.policy(withHistory + landedFeed)
	a.prints(0, "refs t --refresh", "Unread: OLD\n", "only the last 7 days")

	a.role.Grant(t, "history")
	a.SetMood(standin.Mood{StandardEdition: true})
	a.prints(0, "refs t --refresh", "3 of 3 columns are read", "ACCESS_HISTORY is not available")
	a.prints(0, "refs t.busy", "10,002 runs") // all of ANA's, each once
}
