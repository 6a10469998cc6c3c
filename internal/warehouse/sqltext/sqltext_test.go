package sqltext_test

import (
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func TestTheSQLMeansWhatItSays(t *testing.T) {
	db := testbed.Open(t, manifests.SQLite)
	for expression, want := range map[string]string{
		sqltext.Literal(`it's \`):                     `it's \`,
		sqltext.AllOf():                               "1",
		sqltext.AllOf("1 OR 1", "", "0"):              "0",
		sqltext.NoneNull([]string{"1", "NULL"}):       "0",
		sqltext.TrimFraction(sqltext.Literal("10.0")): "10",
		sqltext.TrimFraction(sqltext.Literal("100")):  "100",
	} {
		testbed.Want(t, db.Text(t, "SELECT "+expression), want)
	}
}
