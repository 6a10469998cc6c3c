package snowflake_test

import (
	"context"
	"testing"

	"github.com/snowflakedb/gosnowflake"
)

func TestOnlyADownloadThatReportsAfterItsQueryHasEndedIsForgiven(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	closed := make(chan error)
	close(closed)
	report := func() { closed <- ended.Err() }
	panics := func(ctx context.Context, download func()) (panicked bool) {
		defer func() { panicked = recover() != nil }()
		gosnowflake.GoroutineWrapper(ctx, download)
		return false
	}
	if panics(ended, report) {
		t.Error("a late report would end the process")
	}
	if !panics(t.Context(), report) || !panics(ended, func() { panic("another fault") }) {
		t.Error("another panic was hidden")
	}
}
