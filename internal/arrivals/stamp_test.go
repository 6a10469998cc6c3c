package arrivals_test

import (
	"testing"

	"github.com/feedgate/feedgate/internal/arrivals"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestADateStampBecomesAWildcard(t *testing.T) {
	for name, want := range map[string]string{
		"in/stock_2026-12-20.csv":             "in/stock_*.csv stock",
		"in/stock20261220T013000Z.csv.gz":     "in/stock*.csv.gz stock",
		"in/20.12.2026 stock [EU].xlsx":       `in/* stock \[EU\].xlsx stock [EU]`,
		"in/stock_2026-12_full.csv":           "in/stock_*_full.csv stock_full",
		"s3://b/stock/2026-12-20.csv":         "s3://b/stock/*.csv stock",
		"s3://b/day=2026-12-20/stock.parquet": "s3://b/day=*/stock.parquet stock",
		"in/form_1099_12345678.csv":           "in/form_1099_12345678.csv form_1099_12345678",
	} {
		pattern, _ := arrivals.Pattern(name)
		testbed.Want(t, pattern+" "+arrivals.Stem(name), want)
	}
}

func TestOnlyAStampThatStartsWithItsYearSortsByDate(t *testing.T) {
	for name, want := range map[string]bool{
		"s_2026-12-20.csv": true, "s20261220.csv": true, "s_20-12-2026.csv": false, "s20122026.csv": false,
	} {
		if got := arrivals.SortsByDate(name); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
