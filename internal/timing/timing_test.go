package timing_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/timing"
)

func TestAStageIsLoggedWhenItEnds(t *testing.T) {
	var out strings.Builder
	log := slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{Level: slog.LevelDebug}))
	end := timing.Stage(log, "observe", slog.String("feed", "orders"))
	testbed.Want(t, out.String(), "")
	end()
	testbed.WantIn(t, out.String(), "level=DEBUG msg=stage name=observe feed=orders took=")
}
