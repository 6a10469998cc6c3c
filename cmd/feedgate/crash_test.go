package main

import (
	"os"
	"strconv"
	"sync/atomic"
	"syscall"

	"modernc.org/sqlite"
)

// dieAtCommit has the process killed just before the SQLite commit that $DIE_AT_COMMIT counts to.
func dieAtCommit() {
	var left atomic.Int64
	n, _ := strconv.ParseInt(os.Getenv("DIE_AT_COMMIT"), 10, 64)
	if left.Store(n); n == 0 {
		return
	}
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, _ string) error {
		conn.(sqlite.HookRegisterer).RegisterCommitHook(func() int32 {
			if left.Add(-1) == 0 {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
			return 0
		})
		return nil
	})
}
