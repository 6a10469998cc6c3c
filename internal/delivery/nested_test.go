package delivery

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

func TestAnEnvelopeIsReadAsItsRecords(t *testing.T) {
	const row = `{"id": 1, "home_city": "York", "total": 1, "placed": null}`
	long := strings.Repeat(row+",\n", 300_000) + row // than a row may be
	for _, c := range []struct{ records, data, want string }{
		{"", `{"n": 1, "orders": [` + row + `], "tags": ["a"]}`, "1 rows"},
		{"", gzipped("{\n \"orders\": [\n" + row + "\n]\n}\n"), "1 rows"},
		{"", `{"orders": [], "next": null}`, "0 rows"},
		{"", `{"orders": [` + long + `], "next": null}`, "300001 rows"},
		{"", `{"orders": [` + long + `], "errors": [{}]}`, "several lists of objects: orders and errors"},
		{"", `{"orders": [` + row + `], "errors": [{}]}`, "several lists of objects: orders and errors"},
		{"", `{"orders": [` + row, "cut off"},
		{"", `{"orders": [` + row + `,`, "cut off"},
		{"", `{"orders": [` + row + `], "next"`, "cut off"},
		{"", row[:len(row)-1] + `, "items": [{}]}` + "\n" + row, "2 rows; added items"},
		{"result.rows", `{"errors": [{}], "result": {"rows": [` + row + `], "n": 1}, "more": [{}]}`, "1 rows"},
		{"orders", `{"error": "quota"}`, `no list under "orders"`},
		{"orders", `{"orders": null}`, `no list under "orders"`},
		{"orders", `{"orders": []} {"orders": []}`, "there is more after"},
	} {
		testbed.WantIn(t, outcome(t, c.data, config.FileOptions{Records: c.records}), c.want)
	}
}

// changesBetween reads one file for what to expect, by way of a manifest, and says how another differs.
func changesBetween(t *testing.T, before, after string) string {
	read := func(data string, expected *manifests.Table) manifests.Table {
		path := filepath.Join(t.TempDir(), "f.jsonl")
		testbed.Check(t, os.WriteFile(path, []byte(data), 0o600))
		return must(readFile(t, path, Options{Table: expected})).Table
	}
	first := read(before, nil)
	first.Name = manifests.NameOf("f")
	expected := must(manifests.ParseManifest("f.toml", must(first.Manifest()), ""))
	var changes []string
	for _, c := range manifests.Diff(expected, read(after, &expected)) {
		changes = append(changes, strings.TrimSpace(fmt.Sprint(c.Kind, " ", c.Column, " ", c.RenamedTo)))
	}
	return strings.Join(changes, "; ")
}

func TestFieldsAreComparedWithinArrays(t *testing.T) {
	const half = `{"l": [{"a": 1}, {"a": 1, "b": 1}]}` + "\n"
	for _, c := range [][3]string{
		{`{"l": [{"qty": 1, "o": {"x": 1, "y": 1}}]}`, `{"l": [{"qty_n": 1}]}`,
			"dropped l[].qty l[].qty_n; dropped l[].o; added l[].qty_n"},
		{`{"l": [{"a": 1}]}`, `{"l": [{"a": 1.5}, {"a": null}]}`, ""},
		{`{"l": [{"a": 1}]}`, `{"l": [{"a": 1}, {"a": "4,50 EUR"}]}`, "retyped l[].a"},
		{`{"l": [{"a": 1}]}`, `{"l": []}`, ""},
		{half, strings.Repeat(`{"l": [{"a": 1}]}`+"\n", 39), ""},
		{half, strings.Repeat(`{"l": [{"a": 1}]}`+"\n", 40), "dropped l[].b"},
		{`{"id": 1, "by": {"2027-01-01": 1}}`, `{"id": 1, "by": {"2027-01-02": 1, "2027-01-03": 2}}`, ""},
		{`{"l": [{"u": {"1001": 1}}]}`, `{"l": [{"u": {"1002": 1}}]}`, ""},
		{`{"id": 1, "o": {"zip": 1}}`, `{"id": 1, "O": {"zip": 1}}`, ""},
		{`{"id": 1, "o": {"zip": 1}}`, `{"id": 1, "o": {"Zip": 1}}`, "dropped o.zip o.Zip; added o.Zip"},
	} {
		testbed.Want(t, changesBetween(t, c[0], c[1]), c[2])
	}
}

func TestParquetDeclaresTheFieldsOfAList(t *testing.T) {
	file := func(fields ...arrow.Field) string {
		schema := arrow.NewSchema([]arrow.Field{{Name: "l", Type: arrow.ListOf(arrow.StructOf(fields...))}}, nil)
		table := must(array.TableFromJSON(memory.DefaultAllocator, schema, []string{`[{"l": []}]`}))
		var data bytes.Buffer
		testbed.Check(t, pqarrow.WriteTable(table, &data, 10, nil, pqarrow.DefaultWriterProps()))
		return data.String()
	}
	number, text := arrow.PrimitiveTypes.Int64, arrow.BinaryTypes.String
	before := file(arrow.Field{Name: "a", Type: number}, arrow.Field{Name: "b", Type: arrow.ListOf(number)})
	testbed.Want(t, changesBetween(t, before, file(arrow.Field{Name: "b", Type: arrow.ListOf(text)})), "dropped l[].a; retyped l[].b[]")
}
