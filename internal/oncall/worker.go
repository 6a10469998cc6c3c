package oncall

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/feedgate/feedgate/internal/ledger"
)

func thisWorker() ledger.Worker {
	host, _ := os.Hostname() // without one, claims only expire
	return ledger.Worker{Host: host, PID: os.Getpid()}
}

// isBeingSent reports whether another worker has the alert. Of one on this machine, it can tell at once that it has died.
func isBeingSent(q *ledger.QueuedAlert, now time.Time) bool {
	if !q.ClaimedUntil.After(now) {
		return false
	}
	by := q.ClaimedBy
	return by.Host == "" || by.Host != thisWorker().Host || !errors.Is(syscall.Kill(by.PID, 0), syscall.ESRCH)
}
