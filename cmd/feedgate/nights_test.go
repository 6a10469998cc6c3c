package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/feedgate/feedgate"
	"github.com/feedgate/feedgate/internal/delivery/store/storetest"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

const (
	goodNight   = "sku,qty\nA,1\n"
	brokenNight = "sku,amount\nA,1\n"
)

// nights is a site whose feed takes each new file in a store.
type nights struct {
	*crasher
	storetest.Folder
}

func newNights(t *testing.T, f storetest.Folder, head string) nights {
	n := nights{&crasher{site: newSite(t), left: -1}, f}
	n.write("stock.sql", "SELECT sku, sum(qty) FROM stock GROUP BY 1")
	n.write("stock.toml", "table = 'stock'\ncolumns = [{name = 'sku', type = 'text'}, {name = 'qty', type = 'int'}]")
	n.setUp(head, "in")
	return n
}

func (n nights) setUp(head, folder string) {
	n.write("loaded", "")
	n.write("policy.toml", fmt.Sprintf("%s\nlineage.sql = ['stock.sql']\n[feeds.stock]\nsource.file = %q\ntake = 'new'\nquarantine = %q\n"+
		"manifest = 'stock.toml'", head, n.URL(folder+"/stock_*.csv"), n.URL(folder+"-held"))+pager)
}

func (n nights) load() []string {
	return []string{"check", "--", "sh", "-c", `echo "${FEEDGATE_FILES##*/stock_}" >>"$0"`, n.path("loaded")}
}

func (n nights) loaded() string { return strings.Join(strings.Fields(n.read("loaded")), " ") }

func TestThreeNightsArriveAndTheSecondIsBrokenThenCorrected(t *testing.T) {
	storetest.Each(t, func(t *testing.T, f storetest.Folder) {
		n := newNights(t, f, "")
		n.Put("in/stock_8.csv", goodNight)
		n.Put("in/stock_9.csv", brokenNight)
		n.Put("in/stock_10.csv", goodNight)
		testbed.WantIn(t, n.want(1, "check"), "The file is stock_8.csv", "STOP stock: qty dropped", "In quarantine")
		for range 2 {
			n.want(1, n.load()...)
			testbed.Want(t, n.loaded(), "8.csv")
		}
		testbed.Want(t, n.Names("*/*.csv"), "[in-held/stock_9.csv in/stock_8.csv in/stock_10.csv]")
		if alerts := n.inbox.Take(); len(alerts) != 1 || !strings.Contains(alerts[0].Text, "stock_9.csv") {
			t.Errorf("got the alerts %v", alerts)
		}

		n.Put("in/stock_9.csv", goodNight)
		var verdict struct{ Feeds []struct{ Files []string } }
		testbed.Check(t, json.Unmarshal([]byte(n.want(0, slices.Insert(n.load(), 1, "--format", "json")...)), &verdict))
		testbed.Want(t, verdict.Feeds, fmt.Sprintf("[{[%s]} {[%s]}]", n.At("in/stock_9.csv"), n.At("in/stock_10.csv")))
		testbed.Want(t, len(n.inbox.Take()), "1")

		n.Put("in/stock_10.csv", goodNight) // which is sent again
		testbed.WantIn(t, n.want(0, n.load()...), "no new file")
		n.Put("in/stock_8.csv", "sku,qty\nA,2\n")
		n.Put("in/stock_11.csv", brokenNight)
		n.want(1, n.load()...)
		testbed.WantIn(t, n.want(0, "clear", "stock", "--by", "ana", "--reason", "agreed"), "Back from quarantine")
		n.want(0, n.load()...)
		testbed.Want(t, n.loaded(), "8.csv 9.csv 10.csv 8.csv 11.csv")
	})
}

// retry runs the load until it ends as wanted. It answers load-uncertain as a person would, by looking at what has loaded.
func (n nights) retry(want int) (uncertain int) {
	for {
		run := n.process(n.load()...)
		out, _ := run.CombinedOutput()
		started := regexp.MustCompile(`the load of stock_(\S+) was started.*\[load-uncertain\]`).FindSubmatch(out)
		switch {
		case started == nil && run.ProcessState.ExitCode() == want:
			return uncertain
		case started == nil || uncertain > 0:
			n.Fatalf("exit code %d, want %d:\n%s", run.ProcessState.ExitCode(), want, out)
		}
		uncertain++
		isLoaded := slices.Contains(strings.Fields(n.loaded()), string(started[1]))
		n.want(0, "clear", "stock", "--by", "ana", "--reason", "looked", fmt.Sprint("--discard=", isLoaded))
	}
}

// The steps are the commits to the ledger and, for S3, the requests of the store.
func TestEachNightLoadsOnceWhereverTheGateIsKilled(t *testing.T) {
	testbed.SkipIfShort(t)
	t.Parallel()
	for _, name := range []string{"folder commit", "openssh commit", "gofakes3 request", "folder postgres"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			kind, steps, _ := strings.Cut(name, " ")
			n, uncertain := newNights(t, storetest.Kinds[kind](t), ""), 0
			if steps == "request" {
				n.Options = "?endpoint=" + n.via(strings.TrimPrefix(n.Options, "?endpoint="))
			}
			for step, more := 1, true; more; step += 1 + step/100 {
				in, head := fmt.Sprint("in", step), fmt.Sprintf("ledger = 'ledger%d.db'", step)
				if steps == "postgres" {
					head, step = "ledger = '"+n.via(testbed.Open(t, manifests.Postgres).URL)+"'", step+3 // as most steps only read
				}
				n.setUp(head, in)
				n.Put(in+"/stock_1.csv", goodNight)
				n.Put(in+"/stock_2.csv", brokenNight)
				n.Put(in+"/stock_3.csv", goodNight)
				_, more = n.crash(step, steps == "commit", n.load()...)
				uncertain += n.retry(1)
				testbed.Want(t, n.loaded()+" "+n.Get(in+"-held/stock_2.csv"), "1.csv "+brokenNight)
				n.Put(in+"/stock_2.csv", goodNight)
				_, again := n.crash(step, steps == "commit", n.load()...)
				uncertain += n.retry(0)
				if more = more || again; n.loaded() != "1.csv 2.csv 3.csv" {
					t.Fatalf("after a crash at step %d, the loads are %s", step, n.loaded())
				}
			}
			if uncertain == 0 {
				t.Error("no crash came between a load and its record")
			}
		})
	}
}

func TestRunsThatOverlapLoadEachFileOnce(t *testing.T) {
	t.Parallel()
	for _, head := range []string{"", "ledger = '" + testbed.Open(t, manifests.Postgres).URL + "'"} {
		n := newNights(t, storetest.Kinds["folder"](t), head)
		for i := range 3 {
			n.Put(fmt.Sprintf("in/stock_%d.csv", i), goodNight)
		}
		var runs sync.WaitGroup
		for range 3 {
			run := n.process("check", "--", "sh", "-c", `sleep 0.1; echo "${FEEDGATE_FILES##*_}" >>"$0"`, n.path("loaded"))
			runs.Go(func() {
				if out, err := run.CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			})
		}
		runs.Wait()
		testbed.Want(t, n.loaded(), "0.csv 1.csv 2.csv")
	}
}

func TestAFileThatChangesDuringTheCheckNeverLoads(t *testing.T) {
	storetest.Each(t, func(t *testing.T, f storetest.Folder) {
		n := newNights(t, f, "")
		n.write("policy.toml", strings.Replace(n.read("policy.toml"), "take = 'new'", "", 1))
		for says, change := range map[string][2]string{
			"the file changed":  {"in/stock_1.csv", strings.Replace(goodNight, "qty", "xxx", 1)},
			"this part arrived": {"in/stock_2.csv", brokenNight},
		} {
			n.Put("in/stock_1.csv", goodNight)
			testbed.Check(t, n.Stores.Remove(t.Context(), n.At("in/stock_2.csv")))
			gate, err := feedgate.Open(n.path("policy.toml"), feedgate.Config{})
			testbed.Check(t, err)
			o := feedgate.CheckOptions{Load: func(context.Context) error { return errors.New("it was run") }}
			o.Decided = func(*feedgate.Verdict) error { n.Put(change[0], change[1]); return nil }
			_, err = gate.Check(t.Context(), o)
			testbed.WantIn(t, err, says)
		}
	})
}

func TestDiffAndInitReadAnyStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, f storetest.Folder) {
		n := nights{&crasher{site: newSite(t)}, f}
		n.Put("in/stock_2026-12-20.csv", goodNight)
		n.Put("in/stock_2026-12-21.csv", brokenNight)
		n.Put("in/stock_returns_2026-12-21.csv", goodNight)
		n.write("policy.toml", "")
		testbed.WantIn(t, n.want(1, "diff", n.URL("in/stock_2026-12-20.csv"), n.URL("in/stock_2026-12-21.csv")), "STOP public.stock:")
		n.want(0, "init", n.URL("in/stock_2026-12-20.csv"))
		testbed.WantIn(t, n.read("policy.toml"), "[feeds.stock]", n.At("in/stock_[0-9]*[0-9Z].csv"), `take = "new"`)
	})
}
