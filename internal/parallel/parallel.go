// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var spare int

// Cores is how many workers are worth having.
func Cores() int { return max(1, runtime.GOMAXPROCS(0)-spare) }

// KeepSpareProcessor gives Go's scheduler one processor more than there are workers. It is for a program to call first.
// With none idle, the scheduler takes a worker's away during each call to PostgreSQL's parser, which costs a sixth of the time.
func KeepSpareProcessor() {
	runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
	spare++
}

// For calls f with each number below n, and returns when all the calls have.
func For(n int, f func(i int)) {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(n, Cores()) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				f(i)
			}
		})
	}
	workers.Wait()
}
