package delivery

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/manifests"
)

// parquetOf writes a file whose one column is called a.
func parquetOf(typ arrow.DataType, json string) string {
	schema := arrow.NewSchema([]arrow.Field{{Name: "a", Type: typ, Nullable: true}}, nil)
	var data bytes.Buffer
	table := must(array.TableFromJSON(memory.DefaultAllocator, schema, []string{json}))
	if err := pqarrow.WriteTable(table, &data, 10, nil, pqarrow.DefaultWriterProps()); err != nil {
		panic(err)
	}
	return data.String()
}

func expecting(typ string) Options {
	column := manifests.Column{Name: "a", Type: manifests.ParseType(typ, manifests.Postgres)}
	return Options{Table: &manifests.Table{Dialect: manifests.Postgres, Columns: []manifests.Column{column}}}
}

func readData(t *testing.T, data string, o Options) *Delivery {
	path := filepath.Join(t.TempDir(), "f")
	testbed.Check(t, os.WriteFile(path, []byte(data), 0o600))
	return must(readFile(t, path, o))
}

func TestAnArrayMustArriveAsOne(t *testing.T) {
	number, text := arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String
	object := arrow.StructOf(arrow.Field{Name: "x", Type: number})
	for _, c := range [][3]string{
		{"integer[]", parquetOf(arrow.ListOf(number), `[{"a": [1]}]`), "integer[]"},
		{"bigint[]", parquetOf(arrow.ListOf(arrow.ListOf(number)), `[{"a": [[1]]}]`), "bigint[]"},
		{"uuid[]", parquetOf(arrow.ListOf(text), `[{"a": []}]`), "uuid[]"},
		{"jsonb", parquetOf(arrow.ListOf(number), `[{"a": [1]}]`), "jsonb"},
		{"point_t[]", parquetOf(arrow.ListOf(object), `[{"a": []}]`), "point_t[]"},
		{"integer[]", parquetOf(arrow.ListOf(text), `[{"a": ["x"]}]`), "text[]"},
		{"integer[]", parquetOf(object, `[{"a": {"x": 1}}]`), "jsonb"},
		{"text[]", parquetOf(text, `[{"a": "x"}]`), "text"},
		{"text[]", parquetOf(text, `[{"a": "{x}"}]`), "text[]"},
		{"integer[]", `{"a": [1, 2]}` + "\n" + `{"a": "{3}"}` + "\n" + `{"a": null}`, "integer[]"},
		{"integer[]", `{"a": [99999999999999]}`, "text[]"},
		{"integer[]", `{"a": 1}`, "text"},
		{"text[]", `{"a": "x"}`, "text"},
		{"text[]", `{"a": {"x": "y"}}`, "text"},
		{"text[]", "a\n{x}\n", "text[]"},
	} {
		testbed.Want(t, c[0]+" is "+readData(t, c[1], expecting(c[0])).Table.Columns[0].Type.String(), c[0]+" is "+c[2])
	}
}

func TestANullListIsNullAndAnEmptyOneIsNot(t *testing.T) {
	file := parquetOf(arrow.ListOf(arrow.PrimitiveTypes.Int32), `[{"a": [1, null]}, {"a": null}, {"a": []}, {"a": null}]`)
	testbed.Want(t, readData(t, file, expecting("integer[]")).Profile.Columns["a"].Nulls.Count, "2")
}

func TestParquetKeysAreSpelledAsTheWarehouseHasThem(t *testing.T) {
	for value, typ := range map[string]arrow.DataType{
		"123e4567-e89b-12d3-a456-426614174000": extensions.NewUUIDType(),
		"2027-01-02":                           arrow.FixedWidthTypes.Date32,
		"-1.25":                                money,
		"0.05":                                 &arrow.Decimal128Type{Precision: 30, Scale: 2},
		"4294967295":                           arrow.PrimitiveTypes.Uint32,
	} {
		o := Options{Request: rows.Request{Tests: []rows.Test{{Column: "a"}}}}
		values := readData(t, parquetOf(typ, `[{"a": "`+value+`"}]`), o).Columns["a"].Values
		testbed.Want(t, slices.Collect(maps.Keys(values)), "["+value+"]")
	}
}

func TestATimeMustBeOnTheClock(t *testing.T) {
	for value, want := range map[string]string{"24:00": "time", "12:30 AM": "time", "24:59": "text", "13:00 PM": "text"} {
		testbed.Want(t, readData(t, "a\n"+value+"\n", expecting("time")).Table.Columns[0].Type, want)
	}
}

func TestJSONIsHeldToAPinnedEncoding(t *testing.T) {
	var o Options
	o.Encoding = "utf-8"
	testbed.WantIn(t, shapeOf(t, `{"a": 1}`+"\n{\"a\": \"\xe9\"}", o), "2: the text is not valid utf-8")
}
