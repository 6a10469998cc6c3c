package rows_test

import (
	"testing"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestSumStartsAtTheEarliestPlace(t *testing.T) {
	sum := rows.Sum([]rows.Tally{
		{Count: 1, At: "line 10", Samples: []string{"c", "d"}},
		{Count: 2, At: "line 9", Samples: []string{"a", "b"}},
	})
	testbed.Want(t, sum, "{3 line 9 [a b c]}")
}

func TestOnlyFailingRowsAreAFailure(t *testing.T) {
	var c rows.Column
	c.Fail(rows.Test{Kind: "passed"}, rows.Tally{})
	c.Fail(rows.Test{Kind: "failed", Detail: "why"}, rows.Tally{Count: 2})
	testbed.Want(t, c.Failures, "[{failed why {2  []}}]")
}

// Both are stored in ledgers and warehouses.
func TestRecipesNeverChange(t *testing.T) {
	testbed.Want(t, rows.HashOf("a"), "0cc175b9c0f1b6a831c399e269772661")
	digest := rows.Checksum{Columns: []string{"a"}, Rows: 2, Sum: "7"}.Digest()
	testbed.Want(t, digest, "4958ba112040e1d0eb4fa93c")
	testbed.Want(t, rows.IsFormat1Digest(digest), "false")
}
