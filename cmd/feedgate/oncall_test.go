package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/feedgate/feedgate/internal/testbed"
)

func TestAQuarterWakesSomeoneTwice(t *testing.T) {
	testbed.SkipIfShort(t)
	t.Parallel()
	s := newSite(t)
	if dir, err := os.MkdirTemp("/dev/shm", "feedgate-test-"); err == nil { // 2,184 checks would spend their time syncing a disk
		s.dir = dir
		defer os.RemoveAll(dir)
	}
	s.write("policy.toml", `
[lineage]
sql = ["report.sql"]
[feeds.orders]
source = { file = "orders.csv" }
manifest = "orders.toml"
[alerts.channel]
type = "slack"
url = "$INBOX/slack/channel"
severities = ["warning", "informational"]`+pager)
	s.write("report.sql", "SELECT w1, w2, w3, d1, d2 FROM orders")
	s.write("orders.toml", "table = 'orders'\ncolumns = [{name = 'd1', type = 'int'}, {name = 'd2', type = 'int'}, "+
		"{name = 'w1', type = 'int'}, {name = 'w2', type = 'int'}, {name = 'w3', type = 'int'}]")
	row := map[string]string{"d1": "1", "d2": "1", "w1": "1", "w2": "1", "w3": "1"}
	changes := strings.Fields("x1 x2 w1 x3 d1 x4 x5 w2 x6 x7 d2 w3 x8 x9")

	const checksADay = 24
	var heldSince time.Time
	for tick := range 91 * checksADay {
		if tick%(6*checksADay) == 17 && len(changes) > 0 {
			row[changes[0]] = "5000000000"
			if changes[0][0] == 'd' {
				delete(row, changes[0])
				heldSince = s.now
			}
			changes = changes[1:]
		}
		names := slices.Sorted(maps.Keys(row))
		var cells []string
		for _, name := range names {
			cells = append(cells, row[name])
		}
		s.write("orders.csv", strings.Join(names, ",")+"\n"+strings.Join(cells, ","))
		if s.now.Sub(heldSince) == 7*time.Hour {
			s.want(0, "clear", "orders", "--by", "ana", "--reason", "agreed")
		}
		code := 0
		if s.now.Sub(heldSince) < 7*time.Hour {
			code = 1
		}
		s.want(code, "check")
		if tick%4 == 0 {
			s.want(0, "notify")
		}
		s.now = s.now.Add(time.Hour)
	}

	if got := fmt.Sprint(countNews(s.inbox.Take())); got != "map[channel WARNING:3 digest lines:9 pager STOP:2]" {
		t.Error(got)
	}
}

// countNews leaves out reminders and all-clears.
func countNews(messages []testbed.Message) map[string]int {
	counts := map[string]int{}
	for _, m := range messages {
		if label, _, _ := strings.Cut(m.Headline, " "); label == "DIGEST" {
			counts["digest lines"] += strings.Count(m.Text, "• informational")
		} else if label != "STILL" && m.Action != "resolve" {
			counts[m.To+" "+label]++
		}
	}
	return counts
}

// race runs a command for each number at once, each in its own process, and wants exit code 1 of them all.
func (s *site) race(n int, args func(i int) []string) {
	var all sync.WaitGroup
	turns := make(chan struct{}, 20)
	for i := range n {
		all.Go(func() {
			turns <- struct{}{}
			defer func() { <-turns }()
			c := s.process(args(i)...)
			if out, _ := c.CombinedOutput(); c.ProcessState.ExitCode() != 1 {
				s.Errorf("exit code %d\n%s", c.ProcessState.ExitCode(), out)
			}
		})
	}
	all.Wait()
}

func TestOneOutageIsOnePage(t *testing.T) {
	onBothLedgers(t, func(s *site, policy string) {
		policy += "[defaults]\nsource = { file = 'broken.csv' }\nmanifest = 'm.toml'\n[feeds.alone]\n"
		for i := range 80 {
			policy += fmt.Sprintf("[feeds.sf_%d]\ngroup = 'crm'\n", i)
		}
		s.write("policy.toml", policy+pager)
		s.write("m.toml", "table = 't'\ncolumns = [{name = 'a', type = 'int'}, {name = 'b', type = 'int'}]")
		s.write("broken.csv", "a\n1\n")

		s.race(20, func(int) []string { return []string{"check", "alone"} })
		if got := s.inbox.Take(); len(got) != 1 {
			s.Fatalf("%d pages for twenty checks of one feed", len(got))
		}
		s.race(80, func(i int) []string { return []string{"check", fmt.Sprint("sf_", i)} })
		page := s.inbox.Take()
		if len(page) != 1 {
			s.Fatalf("%d pages for eighty feeds of one group", len(page))
		}
		s.want(0, "clear", "sf_1*", "--by", "ana", "--reason", "some")
		if got := s.inbox.Take(); len(got) > 0 {
			s.Fatalf("resolved while feeds were still held: %v", got)
		}
		s.want(0, "clear", "sf_*", "--by", "ana", "--reason", "the rest")
		if got := s.inbox.Take(); len(got) != 1 || got[0].Action != "resolve" || got[0].Key != page[0].Key {
			s.Errorf("got %v, want the page resolved", got)
		}
	})
}

func TestADeadDestinationKeepsNoOtherWaiting(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.write("policy.toml", "[feeds.f]\nsource = { file = 'f.csv' }\nprimary_key = ['a']\n"+
		"[alerts.dead]\ntype = 'teams'\nurl = '$INBOX/teams/dead'"+pager)
	s.write("f.csv", "a\n1\n1\n")
	s.inbox.Reply("dead", testbed.Mute)
	out := s.want(1, "check")
	if got := s.inbox.Take(); len(got) != 1 || got[0].To != "pager" || !strings.Contains(out, "not delivered to dead: no answer in time") {
		t.Errorf("got %v after\n%s", got, out)
	}
}
