package delivery

import (
	"testing"

	"github.com/feedgate/feedgate/internal/testbed"
)

func readParts(t *testing.T, first, second string, o Options) (*Delivery, error) {
	testbed.InFolder(t, "-- 1.csv --\n"+first+"\n-- 2.csv --\n"+second+"\n")
	return readFile(t, "*.csv", o)
}

func TestPartsThatLoadByPositionMustAgree(t *testing.T) {
	for _, second := range []string{"id,b,a\n2,x,y", "id,new,a,b\n2,x,y,z"} {
		_, err := readParts(t, "id,a,b\n1,x,y", second, Options{ByPosition: true})
		testbed.WantIn(t, err, "2.csv: the load goes by position, and column 2 is")
		_, err = readParts(t, "id,a,b\n1,x,y", second, Options{})
		testbed.Check(t, err)
	}
	d, err := readParts(t, "id,a,b\n1,x,y", "id;a;b\n2;x;y", Options{ByPosition: true})
	testbed.Check(t, err)
	testbed.WantIn(t, d.Notes, "2.csv is not laid out as the first part is: separator changed")
}

func TestPartsThatDisagreeOnDayAndMonthAreText(t *testing.T) {
	for second, want := range map[string]string{"03/26/2027": "text", "26/03/2027": "date", "03/04/2027": "date"} {
		d, err := readParts(t, "a\n25/03/2027", "a\n"+second, expecting("date"))
		testbed.Check(t, err)
		testbed.Want(t, d.Table.Columns[0].Type, want)
	}
}
