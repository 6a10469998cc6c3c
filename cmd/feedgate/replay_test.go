package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/replay"
)

func decode[T any](t testing.TB, text string) (v T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &v); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return v
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func writeRandomPolicy(s *site, r *rand.Rand) {
	band := func() string { return pick(r, "off", "informational", "warning", "stop") }
	s.write("policy.toml", fmt.Sprintf(`timezone = "Asia/Tokyo"
		lineage.sql = ["report.sql"]
		rules = { column-added = %q }
		calendar = [{ name = "w", from = 2027-01-08, to = 2027-01-15, rules = { read-column-widened = %q, unread-column-dropped = %q } }]
		[feeds.t]
		source = { file = "t.csv" }
		manifest = "t.toml"
		load_by = %q
		join_keys = [%q]
		thresholds = { key-not-unique = { error_if = ">1" } }`, band(), band(), band(), pick(r, "name", "position"), pick(r, "a", "id")))
	s.write("t.toml", `table = "t"
		primary_key = ["id"]
		columns = [{name = "id", type = "int"}, {name = "a", type = "int"}, {name = "b", type = "int"},
			{name = "c", type = "int", values = [1]}]`)
}

func writeRandomDelivery(s *site, r *rand.Rand) {
	s.write("report.sql", pick(r,
		"SELECT a FROM t WHERE c = 1", "SELECT DISTINCT * FROM t", "SELECT 1 FROM t JOIN t u USING (b)",
		"SELECT b FROM t FROM", "SELECT 1"))
	header, row := "id", ""
	for _, name := range []string{"a", "b", "c", "d"} {
		if r.IntN(4) > 0 {
			header += "," + name
			row += "," + pick(r, "1", "1", "1", "2", "5000000000", "x")
		}
	}
	s.write("t.csv", header+"\n"+strings.Repeat("1"+row+"\n", pick(r, 1, 1, 1, 2, 3)))
}

// newFindings runs a check, and returns the findings that it was the first to make.
func newFindings(s *site) []grader.Finding {
	_, out := s.run("check", "--format", "json")
	history := decode[oncall.History](s, s.want(0, "history", "--format", "json"))
	return slices.DeleteFunc(decode[gate.Verdict](s, out).Feeds[0].Findings, func(f grader.Finding) bool {
		return !slices.ContainsFunc(history.Changes, func(c oncall.PastChange) bool { return c.ID == f.ID && c.At.Equal(s.now) })
	})
}

// Deliveries and reports change at random, under a random policy.
func TestReplayingALedgerGivesTheGradesThatCheckGave(t *testing.T) {
	t.Parallel()
	describe := func(at time.Time, f grader.Finding) string {
		return fmt.Sprint(at.UTC().Format(time.RFC3339), f.ID, f.Rule, f.Band, len(f.Consumers), f.Note)
	}
	rules := map[string]bool{}
	for seed := range uint64(8) {
		s, r := newSite(t), rand.New(rand.NewPCG(seed, 0))
		writeRandomPolicy(s, r)
		var want, got []string
		for range 20 {
			writeRandomDelivery(s, r)
			for _, f := range newFindings(s) {
				want = append(want, describe(s.now, f))
				rules[f.Rule] = true
			}
			if r.IntN(2) == 0 {
				s.want(0, "clear", "t", "--by", "ana", "--reason", "fine")
			}
			s.now = s.now.Add(19 * time.Hour)
		}
		for _, c := range decode[replay.Result](t, s.want(0, "replay", "--format", "json")).Changes {
			got = append(got, describe(c.At, c.Finding))
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("seed %d (-check +replay):\n%s", seed, diff)
		}
	}
	if len(rules) < 10 {
		t.Errorf("only these rules were reached: %v", rules)
	}
}
