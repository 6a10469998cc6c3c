package ledger

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// onBoth runs a test on each back end. It is given an empty database, and its location as a ledger.
func onBoth(t *testing.T, test func(t *testing.T, bed *testbed.Database, location string)) {
	t.Parallel()
	for _, d := range []manifests.Dialect{manifests.SQLite, manifests.Postgres} {
		t.Run(string(d), func(t *testing.T) {
			t.Parallel()
			bed := testbed.Open(t, d)
			test(t, bed, strings.TrimPrefix(bed.URL, "sqlite:"))
		})
	}
}

// update connects afresh, as a run does, and changes the feed f.
func update(t *testing.T, location string, change func(*Tx, *Feed) error) error {
	l, err := Connect(t.Context(), Options{Location: location})
	if err != nil {
		return err
	}
	defer l.Close()
	return l.Update(t.Context(), func(tx *Tx) error {
		f, err := tx.Feed("f")
		if err != nil {
			return err
		}
		return errors.Join(change(tx, f), tx.Save(f))
	})
}

func TestTheLifeOfAFinding(t *testing.T) {
	onBoth(t, func(t *testing.T, _ *testbed.Database, location string) {
		now := time.Unix(1_800_000_000, 0)
		for _, step := range [][2]string{
			{"warning", "open"}, {"stop", "held!"}, {"warning", "open"}, {"stop", "held!"}, {"clear", "cleared"}, {"stop", "cleared"},
			{"load", "accepted"}, {"stop", "accepted"}, {"none", "ended"}, {"stop", "ended held!"}, {"load", "ended held!"}, {"none", "ended ended"},
		} {
			err := update(t, location, func(tx *Tx, f *Feed) error {
				check, band := Check{HoldAt: grader.Stop, At: now}, grader.None
				switch {
				case step[0] == "clear":
					f.Clear(Signature{By: "ana", At: now})
					return nil
				case step[0] == "load":
					f.Accept([]string{"id"}, now)
					return tx.RecordLoad(f, Load{Class: ClearedLoad, At: now})
				case band.UnmarshalText([]byte(step[0])) == nil && band != grader.None:
					check.Findings = []grader.Finding{{ID: "id", Band: band}}
				}
				f.Observe(check)
				return nil
			})
			var states []string
			err = errors.Join(err, update(t, location, func(tx *Tx, f *Feed) error {
				history, err := tx.History("f")
				for _, r := range history {
					states = append(states, string(r.State))
				}
				if f.Hold != nil {
					states[len(states)-1] += "!"
				}
				return err
			}))
			if got := strings.Join(states, " "); err != nil || got != step[1] {
				t.Fatalf("after %s: got %q, %v; want %q", step[0], got, err, step[1])
			}
		}
	})
}

func TestADeliveryKeepsItsClass(t *testing.T) {
	onBoth(t, func(t *testing.T, _ *testbed.Database, location string) {
		err := update(t, location, func(tx *Tx, f *Feed) (err error) {
			for i, l := range []Load{{Delivery: "a", Class: FlaggedLoad}, {Delivery: "b", Class: CleanLoad}, {Delivery: "a", Class: CleanLoad}} {
				l.At = time.Unix(int64(i), 0)
				err = errors.Join(err, tx.RecordLoad(f, l))
			}
			if f.LastLoad.Class != FlaggedLoad || f.LastCleanLoad.Unix() != 1 {
				t.Errorf("last load %v, last clean load %v", f.LastLoad, f.LastCleanLoad)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	})
}

func TestWorkersThatStartTogetherLoseNoUpdate(t *testing.T) {
	onBoth(t, func(t *testing.T, bed *testbed.Database, location string) {
		var workers sync.WaitGroup
		for range 12 {
			workers.Go(func() {
				if err := update(t, location, func(_ *Tx, f *Feed) error { f.Revision++; return nil }); err != nil {
					t.Error(err)
				}
			})
		}
		if workers.Wait(); !strings.Contains(bed.Text(t, "SELECT body FROM feedgate_feeds"), `"revision":12`) {
			t.Error(bed.Text(t, "SELECT body FROM feedgate_feeds"))
		}
	})
}

func TestANewerLedgerIsRefusedUntouched(t *testing.T) {
	onBoth(t, func(t *testing.T, bed *testbed.Database, location string) {
		bed.Must(t, "CREATE TABLE feedgate_versions (version_id int)", fmt.Sprintf("INSERT INTO feedgate_versions VALUES (%d)", version+1))
		_, err := Connect(t.Context(), Options{Location: location, Deployment: "prod"})
		if _, untouched := bed.TryText("SELECT * FROM feedgate_meta"); !strings.Contains(fmt.Sprint(err), "a newer feedgate wrote it") || untouched == nil {
			t.Errorf("got %v, and %v", err, untouched)
		}
	})
}
