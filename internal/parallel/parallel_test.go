package parallel_test

import (
	"sync/atomic"
	"testing"

	"github.com/feedgate/feedgate/internal/parallel"
)

func TestEachNumberIsVisitedOnce(t *testing.T) {
	for _, n := range []int{0, 1, 1000} {
		visits := make([]atomic.Int64, n)
		parallel.For(n, func(i int) { visits[i].Add(1) })
		for i := range visits {
			if got := visits[i].Load(); got != 1 {
				t.Fatalf("%d of %d was visited %d times", i, n, got)
			}
		}
	}
}
