package snowflake

import (
	"context"
	"runtime"

	"github.com/snowflakedb/gosnowflake"
)

// When a query's context ends just after its last row was read, the driver's download of that chunk reports the fact
// on a channel that it has closed. Nothing is lost, but the panic would end the process.
func init() {
	wrapped := gosnowflake.GoroutineWrapper
	gosnowflake.GoroutineWrapper = func(ctx context.Context, download func()) {
		wrapped(ctx, func() {
			defer forgiveLateReport(ctx)
			download()
		})
	}
}

func forgiveLateReport(ctx context.Context) {
	cause := recover()
	err, isRuntime := cause.(runtime.Error)
	isLateReport := isRuntime && err.Error() == "send on closed channel" && ctx.Err() != nil
	if cause != nil && !isLateReport {
		panic(cause)
	}
}
