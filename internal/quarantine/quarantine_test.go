package quarantine_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/feedgate/feedgate/internal/delivery/store/storetest"
	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/testbed"
)

func held(t *testing.T, f storetest.Folder, name, folder string) quarantine.File {
	sum, err := f.Stores.Sum(t.Context(), f.At(name))
	testbed.Check(t, err)
	place, err := quarantine.FreeName(t.Context(), f.Stores, folder, name, nil)
	testbed.Check(t, err)
	return quarantine.File{Home: f.At(name), Held: place, Hash: sum}
}

func TestMovesCanBeRepeatedAndOverwriteNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, f storetest.Folder) {
		ctx := t.Context()
		f.Put("in/a.csv.gz", "today")
		f.Put("held/a.csv.gz", "yesterday")
		q := held(t, f, "in/a.csv.gz", f.At("held"))
		testbed.Check(t, errors.Join(q.Enter(ctx, f.Stores, []byte("{}")), q.Enter(ctx, f.Stores, []byte("{}"))))
		testbed.Want(t, f.Names("*/*"), "[held/a-2.csv.gz held/a-2.csv.gz.verdict.json held/a.csv.gz]")
		testbed.Check(t, errors.Join(q.Leave(ctx, f.Stores), q.Leave(ctx, f.Stores)))
		testbed.Want(t, f.Names("*/*"), "[held/a.csv.gz in/a.csv.gz]")
	})
}

func TestALaterDeliveryIsLeftAlone(t *testing.T) {
	storetest.Each(t, func(t *testing.T, f storetest.Folder) {
		ctx := t.Context()
		f.Put("in/a.csv", "today")
		q := held(t, f, "in/a.csv", t.TempDir())
		f.Put("in/a.csv", "today, and more")
		testbed.WantIn(t, q.Enter(ctx, f.Stores, nil), "it has changed since it was checked")
		f.Put("in/a.csv", "today")
		testbed.Check(t, q.Enter(ctx, f.Stores, nil))
		f.Put("in/a.csv", "tomorrow")
		testbed.WantIn(t, q.Leave(ctx, f.Stores), "stays in quarantine: another file is at")
		testbed.Check(t, q.Enter(ctx, f.Stores, nil))
		inQuarantine, _ := os.ReadFile(q.Held)
		testbed.Want(t, string(inQuarantine)+" "+f.Get("in/a.csv"), "today tomorrow")
	})
}

func TestNoRowOfAFileThatIsStillBeingWrittenIsLost(t *testing.T) {
	f, bucket := storetest.Kinds["folder"](t), storetest.Kinds["gofakes3"](t)
	f.Put("in/a.csv", "early")
	f.Put("held/.feedgate-123", "left by a killed run")
	sender, err := os.OpenFile(f.At("in/a.csv"), os.O_APPEND|os.O_WRONLY, 0)
	testbed.Check(t, err)
	defer sender.Close()

	if _, _ = f.Stores.Resolve("", bucket.URL("")); runtime.GOOS == "linux" {
		testbed.WantIn(t, held(t, f, "in/a.csv", bucket.At("held")).Enter(t.Context(), f.Stores, nil), "it is still being written")
	}
	q := held(t, f, "in/a.csv", f.At("held"))
	testbed.Check(t, q.Enter(t.Context(), f.Stores, nil))
	_, err = sender.WriteString(" late")
	testbed.Check(t, errors.Join(err, q.Leave(t.Context(), f.Stores)))
	testbed.Want(t, f.Get("in/a.csv"), "early late")
	testbed.Want(t, f.Names("held/.*"), "[]")
}

func TestAMoveThatFormat1RecordedIsFinished(t *testing.T) {
	f := storetest.Kinds["folder"](t)
	f.Put("a.csv", "today")
	q := quarantine.File{Home: f.At("a.csv"), Held: f.At("held/a.csv"), Hash: fmt.Sprintf("%x", sha256.Sum256([]byte("today")))}
	testbed.Check(t, q.Enter(t.Context(), f.Stores, nil))
	testbed.Want(t, f.Get("held/a.csv"), "today")
}
