package delivery

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/klauspost/compress/zstd"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

var orders = must(manifests.ParseManifest("orders.toml", []byte(`table = "orders"
columns = [{name = "id", type = "bigint"}, {name = "home_city", type = "varchar(7)"},
  {name = "total", type = "numeric(9,2)"}, {name = "placed", type = "date"}]`), ""))

const clean = "id,home_city,total,placed\n9007199254740993,Zürich,1250.50,2027-01-31\n9007199254740992,Leeds,,2027-02-01\n"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readFile(t testing.TB, path string, o Options) (*Delivery, error) {
	var stores store.Stores
	return Read(t.Context(), &stores, must(stores.Find(t.Context(), path)), o)
}

// outcome reads data against the orders table, and says what it found, or the error.
func outcome(t testing.TB, data string, o config.FileOptions) string {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	request := rows.Request{Key: []string{"id"}, Samples: true}
	d, err := readFile(t, path, Options{FileOptions: o, Name: "f", Table: &orders, Request: request})
	if err != nil {
		return err.Error()
	}
	found := []string{fmt.Sprint(d.Profile.Rows, " rows")}
	for _, c := range manifests.Diff(orders, d.Table) {
		text := fmt.Sprint(c.Kind, " ", c.Column, " ", c.To)
		if c.Kind.ChangesType() && d.Columns[c.Column].Misfits.Count > 0 {
			text += fmt.Sprint(" ", d.Columns[c.Column].Misfits)
		}
		found = append(found, strings.TrimSpace(text))
	}
	if d.Profile.Duplicates.Count > 0 {
		found = append(found, fmt.Sprint("repeats ", d.Profile.Duplicates))
	}
	return strings.Join(append(found, d.Notes...), "; ")
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(io.WriteString(w, s))
	_ = w.Close()
	return b.String()
}

func zstded(s string) string { return string(must(zstd.NewWriter(nil)).EncodeAll([]byte(s), nil)) }

func zipped(namesAndContents ...string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for pair := range slices.Chunk(namesAndContents, 2) {
		must(io.WriteString(must(w.Create(pair[0])), pair[1]))
	}
	_ = w.Close()
	return b.String()
}

func workbook(sheet ...[]any) string {
	book := excelize.NewFile()
	for i, row := range sheet {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			panic(err)
		}
	}
	return must(book.WriteToBuffer()).String()
}

func parquetFile(total arrow.DataType, json string) string {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "home_city", Type: arrow.BinaryTypes.String, Nullable: true},
		{Name: "total", Type: total, Nullable: true}, {Name: "placed", Type: arrow.FixedWidthTypes.Date32, Nullable: true},
	}, nil)
	var b bytes.Buffer
	table := must(array.TableFromJSON(memory.DefaultAllocator, schema, []string{json}))
	if err := pqarrow.WriteTable(table, &b, 1, nil, pqarrow.DefaultWriterProps()); err != nil {
		panic(err)
	}
	return b.String()
}

var (
	money  = &arrow.Decimal128Type{Precision: 9, Scale: 2}
	header = []any{"ID", "Home City", "Total", "Placed"}
	day    = time.Date(2027, 1, 31, 0, 0, 0, 0, time.UTC)
)

func TestEveryWayOfSavingIsNoChange(t *testing.T) {
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	const object = `{"placed": "2027-01-31", "id": 1, "home_city": "Zürich", "total": 1250.5}`
	for name, data := range map[string]string{
		"plain":           clean,
		"gzip":            gzipped(clean),
		"zstd":            zstded(clean),
		"zip":             zipped("d/", "", "d/a.csv", clean, "__MACOSX/d/._a.csv", "x"),
		"Ctrl-A":          edit(",", "\x01"),
		"backslashes":     edit("Leeds", `"\"a\", b"`, "Zürich", `"5\""`),
		"quotes in tabs":  edit(",", "\t", "Leeds", `"a" b`),
		"one open quote":  edit(",", "\t", "Zürich", `"a`),
		"spaced":          edit(",", ", ", "Leeds", `"a, b"`),
		"ruled":           edit("placed\n", "placed\n--,---------,-----,------\n"),
		"zipped Excel":    zipped("a.xlsx", workbook(header, []any{1}, []any{2})),
		"mark and CRLF":   "\ufeff" + edit("\n", "\r\n"),
		"old Mac":         edit("\n", "\r"),
		"tabs":            edit(",", "\t"),
		"bars":            edit(",", "|"),
		"European":        "sep=;\n" + edit(",", ";", "1250.50", "1.250,50", "2027-01-31", "31.01.2027", "2027-02-01", "01.02.2027"),
		"American":        edit("1250.50", `"1,250.50"`, "2027-01-31", "1/31/2027", "2027-02-01", "2/1/2027"),
		"worded":          edit("2027-01-31", "31 Jan 2027"),
		"UTF-16":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"Windows-1252":    must(charmap.Windows1252.NewEncoder().String(clean)),
		"titles":          "Orders, January\n\n" + clean,
		"empty rows":      edit("\n", "\n,,,\n\n"),
		"nameless column": edit("\n", ",\n"), "loose header": edit("id,home_city", " ID , Home City"), "nulls": edit(",,", `,\N,`),
		"JSON Lines": object + "\n" + `{"id": 2}`, "JSON array": "[" + object + `, {"id": 2, "total": null}]`,
		"Excel":   workbook([]any{"Orders"}, nil, header, []any{1, "Zürich", 0.1 + 0.2, day}, []any{"9007199254740993", "Leeds"}),
		"Parquet": gzipped(parquetFile(money, `[{"id": 1, "home_city": "Zürich", "total": "1250.50", "placed": "2027-01-31"}, {"id": 2}]`)),
	} {
		if got := outcome(t, data, config.FileOptions{}); got != "2 rows" {
			t.Errorf("%s: %s", name, got)
		}
	}
	pinned := config.FileOptions{Header: config.Off, Separator: "^", Nulls: []string{"n/a"}, TrailerRows: new(1)}
	if got := outcome(t, "1^Leeds^n/a^n/a\nthe^end\n", pinned); got != "1 rows; line 2 "+leftOut {
		t.Errorf("pinned: %s", got)
	}
}

func TestFindings(t *testing.T) {
	var many strings.Builder // of several chunks, with line breaks in its cells
	for i := range 60_000 {
		fmt.Fprintf(&many, "%d,\"a\n\"\"b\",1,2027-01-01\n", i)
	}
	for _, c := range [][2]string{
		{clean + many.String() + "B7,,,\n007,,,", `60004 rows; retyped id text {1 line 120004 [B7]}; repeats {1 line 120005 [7]}`},
		{clean + "1,Liverpool,0.125,2027-01-01 09:30", "3 rows; widened home_city varchar(9) {1 line 4 [Liverpool]}; " +
			"widened total numeric(10,3) {1 line 4 [0.125]}; widened placed timestamp {1 line 4 [2027-01-01 09:30]}"},
		{clean + "9.0072E+15,,,", "3 rows; retyped id double precision {1 line 4 [9.0072E+15]}"},
		{clean + "Total,,1250.50,", "2 rows; line 4 " + leftOut},
		{"id,total,placed,zip\n1,2,01/02/2027,01234", `1 rows; dropped home_city; added zip text; ` +
			`in column placed, day and month cannot be told apart ("01/02/2027", line 2); ` +
			`give it format = "DD/MM/YYYY" or "MM/DD/YYYY" in the manifest, and tell the loader the same`},
		{`{"id": "1", "home_city": null, "total": 1, "ship": {"to": 1}}`,
			"1 rows; retyped id text {1 line 1 [1]}; dropped placed; added ship.to bigint"},
		{workbook(header, []any{1, "x", day, day}, []any{1}),
			"2 rows; retyped total text {1 row 2 [2027-01-31 00:00:00]}; repeats {1 row 3 [1]}"},
		{parquetFile(arrow.PrimitiveTypes.Float64, `[{"id": 1}, {"id": 1, "home_city": "Liverpool"}]`),
			"2 rows; widened home_city varchar(9) {1 row 2 [Liverpool]}; retyped total double precision; repeats {1 row 2 [1]}"},
	} {
		if got := outcome(t, c[0], config.FileOptions{}); got != c[1] {
			t.Errorf("%.80q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestBadInputIsNeverAListOfDroppedColumns(t *testing.T) {
	stored := parquetFile(money, `[{"id": 1}]`)
	for _, c := range [][2]string{
		{"", "f:1: the file is empty"},
		{clean + "3,Le", "f:4: the row has 2 cells, and the header has 4"},
		{clean + `3,"Le`, "f:4: a quoted cell never closes"},
		{clean + clean, "f:4: the header is repeated"},
		{clean + "1,a,b,c,d\n", "f:4: the row has 5 cells"},
		{"id,id,total\n1,2,3", "f:1: columns 1 and 2 are both named"},
		{"\x00\x01\x02\x03\x89PNG\x00\x00", "binary file"},
		{"<!DOCTYPE html><html>502</html>", "f:1: this is an HTML or XML page"},
		{"Access denied\n", "f:1: no row at the top names any expected column"},
		{`{"error": "rate limited"}`, "f:1: no row has any expected key"},
		{`{"id": 1}` + "\n" + `{"id": `, "f:2: the file is cut off"},
		{gzipped(clean)[:50], "cut off"},
		{stored[:len(stored)-20], "cut off or damaged"},
		{workbook(header)[:900], "a workbook, and it is cut off"},
		{zipped("a.csv", clean, "b.csv", clean), "has 2 files, and only one can be the delivery: a.csv and b.csv"},
		{gzipped(gzipped(gzipped(gzipped(clean)))), "packed more than 3 times"},
		{zstded(clean + strings.Repeat("\n", 130<<20)), "unpacks to more than 250 times"},
		{gzipped("--\n-- PostgreSQL database dump\n--\nSET x = 0;"), "this is SQL, not data"},
		{"home_city,id,total\nYork,1,2\nTotal Energies,3", "f:3: the row has 2 cells"},
		{"home_city,id,total\nYork,1,2\n\nORA-01555: snapshot too old\n", "f:4: the row has 1 cell"},
		{"home_city,id,total\nYork,1,2\nTotal Ener", "f:3: the row has 1 cell"},
		{"id,Home City,home_city\n1,2,3", `columns 2 and 3, "Home City" and "home_city"`},
		{"id" + strings.Repeat(",x", cells.MaxColumns), "more than 10,000 columns"},
		{strings.Repeat(`{"a":`, 100) + "1" + strings.Repeat("}", 100), "nested more than 64 deep"},
		{clean + `1,"` + strings.Repeat("x", 3*format.MaxRowBytes), "longer than 16 MiB"},
	} {
		if got := outcome(t, c[0], config.FileOptions{}); !strings.Contains(got, c[1]) {
			t.Errorf("%.60q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		clean,
		"sep=;\nT\nid;total\n\"1\";1.234,5e3\nTotal;",
		`[{"id": 1, "a": {"b": [null]}, "placed": "Mon, 1st Jan 27 9:00 PM +01"}]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if first, again := outcome(t, data, config.FileOptions{}), outcome(t, data, config.FileOptions{}); first != again {
			t.Errorf("got %q, then %q", first, again)
		}
	})
}

const leftOut = "was left out as a totals or trailer row, so your loader must skip it"
