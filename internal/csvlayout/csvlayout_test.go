package csvlayout_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/csvlayout"
)

func TestSniff(t *testing.T) {
	search := csvlayout.Search{
		Rows:        3,
		ObeySepLine: true,
		Header:      csvlayout.FirstRow(func(names []string) bool { return slices.Contains(names, "id") }),
	}
	for _, c := range []struct{ name, text, want string }{
		{"comma", "a,id\n1,2\n", `',' line 1 [a id], 1 below`},
		{"semicolon under a title", "Orders, May\n\na;id\n1;2\n", `';' line 3 [a id], 0 below`},
		{"a title that is not CSV", "\"Big\" orders\na|id\n", `'|' line 2 [a id], 0 below`},
		{"padded quotes", "a, \"id\"\r\n", `',' line 1 [a id], 0 below`},
		{"Excel's sep line", "sep=^\na^id\n", `'^' line 2 [a id], 0 below`},
		{"too far down", "1\n2\n3\na,id\n", "none"},
		{"prose with a bare quote", `select "a", id, b from t`, "none"},
	} {
		got := "none"
		if l, found := csvlayout.Sniff([]byte(c.text), search); found {
			got = fmt.Sprintf("%q line %d %v, %d below", l.Separator, l.Header.Line, l.Header.Names(), len(l.Below))
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestWholeRecordsNeverEndInsideQuotes(t *testing.T) {
	for _, c := range []struct{ whole, rest string }{
		{"a,b\n", "c,d"},
		{"a,b\n", "c,\"d\ne"},
		{"\"a\n\"\"b\",c\n", "\"d\n\""},
		{"5\" nail,b\n", "c"},
	} {
		if got := csvlayout.WholeRecords([]byte(c.whole+c.rest), csvlayout.Dialect{Separator: ','}); got != len(c.whole) {
			t.Errorf("%q: got %d, want %d", c.whole+c.rest, got, len(c.whole))
		}
	}
}

// FuzzSplitter has encoding/csv as its judge, on all that that accepts.
func FuzzSplitter(f *testing.F) {
	f.Add("a,\"b\"\"\n\",c\n,\nd")
	f.Fuzz(func(t *testing.T, data string) {
		r := csv.NewReader(strings.NewReader(data))
		r.FieldsPerRecord = -1
		want, err := r.ReadAll()
		if err != nil || strings.ContainsAny(data, "\r\x1a") {
			return
		}
		lines := strings.Split(data, "\n")
		var got [][]string
		for s := csvlayout.NewSplitter([]byte(data), csvlayout.Dialect{Separator: ','}, 0); s.More(); {
			isEmpty := lines[s.Line()] == ""
			cells, err := s.Next()
			if err != nil {
				t.Fatal(err)
			}
			if !isEmpty {
				got = append(got, strings.Split(string(bytes.Join(cells, []byte("\r"))), "\r"))
			}
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

// BenchmarkSplit shows what encoding/csv would cost in place of the splitter.
func BenchmarkSplit(b *testing.B) {
	data := bytes.Repeat([]byte("100234,Ada,Lovelace,\"Acme, Inc.\",2027-01-31,1250.50,,true,GB,speaker\n"), 10_000)
	b.Run("Splitter", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			for s := csvlayout.NewSplitter(data, csvlayout.Dialect{Separator: ','}, 1); s.More(); {
				_, _ = s.Next()
			}
		}
	})
	b.Run("encoding/csv", func(b *testing.B) {
		b.SetBytes(int64(len(data)))
		for b.Loop() {
			r := csv.NewReader(bytes.NewReader(data))
			r.ReuseRecord = true
			for err := error(nil); err == nil; {
				_, err = r.Read()
			}
		}
	})
}
