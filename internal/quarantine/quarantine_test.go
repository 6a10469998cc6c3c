package quarantine_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/feedgate/feedgate/internal/quarantine"
	"github.com/feedgate/feedgate/internal/testbed"
)

func place(t *testing.T) quarantine.File {
	f, err := quarantine.Identify("in/a.csv.gz")
	testbed.Check(t, err)
	held, err := quarantine.Place(nil, f, "held")
	testbed.Check(t, err)
	return held[0]
}

func files() []string {
	names, _ := filepath.Glob("*/*")
	return names
}

func TestMovesCanBeRepeatedAndOverwriteNothing(t *testing.T) {
	testbed.InFolder(t, "-- in/a.csv.gz --\ntoday\n-- held/a.csv.gz --\nyesterday")
	f := place(t)
	testbed.Check(t, errors.Join(f.Enter([]byte("{}")), f.Enter([]byte("{}"))))
	testbed.Want(t, files(), "[held/a-2.csv.gz held/a-2.csv.gz.verdict.json held/a.csv.gz]")
	testbed.Check(t, errors.Join(f.Leave(), f.Leave()))
	testbed.Want(t, files(), "[held/a.csv.gz in/a.csv.gz]")
}

func TestALaterDeliveryIsLeftAlone(t *testing.T) {
	testbed.InFolder(t, "-- in/a.csv.gz --\ntoday")
	f := place(t)
	testbed.Check(t, f.Enter(nil))
	testbed.Write(t, "in/a.csv.gz", "tomorrow")
	testbed.WantIn(t, f.Leave(), "stays in quarantine: another file is at")
	testbed.Check(t, f.Enter(nil))
	testbed.WantIn(t, files(), "held/a.csv.gz ", "in/a.csv.gz")
}
