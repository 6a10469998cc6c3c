package judge

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/answer"
	"github.com/feedgate/feedgate/internal/cache"
	"github.com/feedgate/feedgate/internal/check"
	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// A job is a trial of the whole of append. Half of the table a is loaded, and the other half arrives in a stage that has changed.
// Each query should then give what it gave on the whole of a.
type job struct {
	*trial
	w      workspace.Workspace
	counts map[string]int
	about  string // for a failure
}

func TestNoReportIsBrokenAfterExitZero(t *testing.T) {
	t.Parallel()
	db, counts, e := testbed.Open(t, manifests.Postgres), map[string]int{}, postgres
	e.computes = true
	db.SetMaxOpenConns(1)
	root := t.TempDir()
	for seed := *first; seed < *first+*cases; seed++ {
		j := job{trial: &trial{T: t, db: db, g: newGenerator(seed, e), before: map[string]*result{}}, counts: counts}
		j.try(seed, filepath.Join(root, "job"))
		if seed%100 == 0 {
			db.Must(t, "VACUUM") // the catalogue, which would slow down
		}
	}
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%6d %s", counts[key], key)
	}
	if counts["breaking"] < *cases/4 || counts["breaking, mended"] < *cases/30 {
		t.Error("too little broke, or was mended, for this to prove anything")
	}
}

func (j *job) try(seed int, dir string) {
	j.setUp()
	after, kind := j.change()
	class := "harmless"
	if len(j.broken()) > 0 { // had the table itself changed so
		class = "breaking"
	}
	j.dropViews()
	j.viewsAreLive = seed%2 == 0
	j.db.Must(j, "DROP TABLE IF EXISTS stage", "ALTER TABLE a RENAME TO stage", "DELETE FROM stage WHERE ctid <= '(0,3)'")
	j.about = fmt.Sprintf("seed %d, %s, live views: %t\n%s", seed, kind, j.viewsAreLive, ddl(j.tables[0], after))
	j.writePolicy(dir)
	j.resetTarget()
	j.counts[class]++
	j.counts[class+", "+j.outcome()]++
}

func (j *job) outcome() string {
	v := j.appendAndCompare()
	if v.Action != gate.Hold {
		return "loaded with no page"
	}
	effect := "would have broken nothing"
	if _, err := check.Run(j.Context(), j.w, check.Options{Append: true, Bypass: &someone}); err != nil || len(j.broken()) > 0 {
		effect = "was needed"
	}
	j.counts[fmt.Sprintf("Stop by %s %s", v.Findings[0].Rule, effect)]++
	if v.Mend == "" {
		return "left to a plain clear"
	}
	j.resetTarget()
	_, err := answer.Mend(j.Context(), j.w, nil, someone, mendsIn(v.Mend))
	testbed.Check(j, err)
	if j.appendAndCompare().Action == gate.Hold {
		return "still held after its mend"
	}
	return "mended"
}

var someone = ledger.Signature{By: "judge", Reason: "to see"}

func mendsIn(command string) (mends answer.Mends) {
	for _, m := range regexp.MustCompile(`--rename (\w+)=(\w+)|--convert (\w+)`).FindAllStringSubmatch(command, -1) {
		mends.Add = append(mends.Add, ledger.Mend{ArrivesAs: m[1], Column: m[2] + m[3]})
	}
	return mends
}

func (j *job) appendAndCompare() *gate.FeedVerdict {
	whole, err := check.Run(j.Context(), j.w, check.Options{Append: true})
	if whole == nil || errors.Join(err, whole.Feeds[0].Err) != nil {
		j.Fatalf("%v %v: %s", err, whole, j.about)
	}
	v := whole.Feeds[0]
	if len(v.Gaps) > 0 { // a gap would pass for care
		j.Errorf("the gate cannot follow %v: %s", v.Gaps[0], j.about)
	}
	if v.Action != gate.Hold {
		for _, q := range j.broken() {
			j.counts["BROKEN"]++
			j.Errorf("%s is broken after exit 0: %s%s\n%s", q.name, j.about, q.sql, v.Words.Text())
		}
	}
	return v
}

func (j *job) broken() (queries []relation) {
	for _, q := range j.queries {
		if !j.run(q).keeps(j.before[q.name], nil) {
			queries = append(queries, q)
		}
	}
	return queries
}

func (j *job) resetTarget() {
	j.dropViews()
	j.db.Must(j, "DROP TABLE IF EXISTS a, feedgate_appends", ddl(j.tables[0]), "INSERT INTO a SELECT * FROM old WHERE ctid <= '(0,3)'")
	for _, q := range j.queries {
		if q.name[0] == 'v' && j.viewsAreLive {
			j.db.Must(j, "CREATE VIEW "+q.name+" AS "+q.sql)
		}
	}
}

func (j *job) writePolicy(dir string) {
	testbed.Check(j, errors.Join(os.RemoveAll(dir), os.MkdirAll(filepath.Join(dir, "sql"), 0o700)))
	write := func(name, text string) { testbed.Check(j, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)) }
	for _, q := range j.queries {
		switch {
		case q.name[0] != 'v':
			write("sql/"+q.name+".sql", q.sql)
		case !j.viewsAreLive:
			write("sql/"+q.name+".sql", "CREATE VIEW "+q.name+" AS "+q.sql)
		}
	}
	write("policy.toml", "version = 2\nconnections.w.url = '"+j.db.URL+"'\nlineage = { sql = ['sql'], views = ['w'] }\n"+
		"[feeds.a]\nsource = { connection = 'w', table = 'stage' }\ntarget = { connection = 'w', table = 'a' }")
	policy, err := config.Load(filepath.Join(dir, "policy.toml"))
	testbed.Check(j, err)
	j.w = workspace.New(policy, workspace.Config{})
	j.w.Cache = cache.Cache{}
}

var withDecimals = regexp.MustCompile(`^\d+\.\d+$`)

// trimNumbers makes 1.50 the same as 1.5, which it is to whatever takes it for a number.
func (r *result) trimNumbers() {
	for _, row := range r.rows {
		for _, cell := range row {
			if cell != nil && withDecimals.MatchString(*cell) {
				*cell = strings.TrimSuffix(strings.TrimRight(*cell, "0"), ".")
			}
		}
	}
}
