package bi_test

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/readers/bi"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

const shop = `CREATE TABLE raw.orders (id int, customer_id int, status text, channel text, net numeric, gross numeric,
	placed_at timestamp, note text, payload jsonb);
CREATE TABLE raw.customers (id int, name text, email text, country text);`

type files map[string][]byte

func optionsFor(t testing.TB, all files) source.Options {
	t.Helper()
	dir := t.TempDir()
	for name, data := range all {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return source.Options{Dir: dir, Lineage: config.Lineage{BI: []string{"."}}, Place: func(string) string { return "policy" }}
}

func find(t *testing.T, o source.Options) source.Found {
	t.Helper()
	found, err := bi.Source{}.Find(o, nil)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// summary has a line for each consumer, with its columns and their roles other than select, and then the gaps.
func summary(t *testing.T, found source.Found, ddl string) string {
	t.Helper()
	schema, err := manifests.ParseDDL([]manifests.Script{{SQL: ddl}}, manifests.Postgres, nil)
	if err != nil {
		t.Fatal(err)
	}
	list := lineage.Resolve(lineage.Catalog{Tables: schema.Tables}, found.Sources)
	reads := map[string]string{}
	for _, table := range list.Tables {
		for _, column := range table.Columns {
			for _, r := range column.Readers {
				who := strings.TrimSpace(fmt.Sprintf("%s [%s] %s", r.Consumer.Name, r.Consumer.Kind, r.Consumer.Owner))
				reads[who] += " " + table.Name.Table + "." + describe(column.Name, r)
			}
		}
	}
	var out strings.Builder
	for _, who := range slices.Sorted(maps.Keys(reads)) {
		fmt.Fprintf(&out, "%s:%s\n", who, reads[who])
	}
	for _, gap := range list.Gaps {
		fmt.Fprintf(&out, "gap %s: %s: %s\n", gap.At, gap.Consumer, gap.Reason)
	}
	if found.Hidden != "" {
		fmt.Fprintf(&out, "incomplete: %s\n", found.Hidden)
	}
	return out.String()
}

func describe(column string, r lineage.Reference) string {
	if paths := r.Paths(column); paths != nil {
		column = strings.Join(paths, "+")
	}
	switch roles := (r.Roles &^ lineage.Select).Names(); {
	case !r.Certain:
		return column + "?"
	case len(roles) > 0:
		return column + "(" + strings.Join(roles, ",") + ")"
	}
	return column
}

func cases(t testing.TB) map[string]*txtar.Archive {
	all := map[string]*txtar.Archive{}
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all[path] = archive
	}
	return all
}

func inputsOf(archive *txtar.Archive) files {
	all := files{}
	for _, f := range archive.Files[:len(archive.Files)-1] {
		all[f.Name] = f.Data
	}
	return all
}

func TestEachToolsReads(t *testing.T) {
	t.Parallel()
	for path, archive := range cases(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			found, want := find(t, optionsFor(t, inputsOf(archive))), &archive.Files[len(archive.Files)-1]
			got := summary(t, found, shop)
			if os.Getenv("UPDATE") != "" {
				want.Data = []byte(got)
				_ = os.WriteFile(path, txtar.Format(archive), 0o644)
			}
			testbed.Want(t, got, string(want.Data))
			if !strings.Contains(path, "unread") && strings.Contains(fmt.Sprint(found), "hunter2") {
				t.Error("a password is in what would be cached")
			}
		})
	}
}

func zipped(members files) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		f, _ := w.Create(name)
		_, _ = f.Write(members[name])
	}
	_ = w.Close()
	return out.Bytes()
}

func asUTF16(text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return data
}

func TestAnArchiveOrWindowsTextChangesNothing(t *testing.T) {
	t.Parallel()
	reads := func(all files) string {
		text, _, _ := strings.Cut(summary(t, find(t, optionsFor(t, all)), shop), "gap ")
		return text
	}
	for path, archive := range cases(t) {
		plain, saved := inputsOf(archive), files{}
		for name, data := range plain {
			saved[name] = asUTF16("\ufeff" + strings.ReplaceAll(string(data), "\n", "\r\n"))
		}
		if !strings.Contains(path, "unread") {
			testbed.Want(t, reads(files{"all.zip": zipped(plain)}), reads(plain))
			testbed.Want(t, reads(saved), reads(plain))
		}
	}
}

func workbook(formulas string) []byte {
	packed := zipped(files{"Formulas/Section1.m": []byte(formulas)})
	mashup := append(binary.LittleEndian.AppendUint32(make([]byte, 4), uint32(len(packed))), packed...)
	relationship := func(target string) []byte {
		return []byte(`<Relationships><Relationship Id="r1" Target="` + target + `"/></Relationships>`)
	}
	return zipped(files{
		"customXml/item1.xml":                  asUTF16("\ufeff<DataMashup>" + base64.StdEncoding.EncodeToString(mashup) + "</DataMashup>"),
		"docProps/core.xml":                    []byte(`<core><creator>Finance</creator></core>`),
		"xl/workbook.xml":                      []byte(`<workbook><sheets><sheet name="Takings" id="r1"/></sheets></workbook>`),
		"xl/_rels/workbook.xml.rels":           relationship("worksheets/sheet1.xml"),
		"xl/worksheets/_rels/sheet1.xml.rels":  relationship("../tables/table1.xml"),
		"xl/tables/_rels/table1.xml.rels":      relationship("../queryTables/queryTable1.xml"),
		"xl/pivotTables/_rels/pivot1.xml.rels": relationship("../pivotCache/pivotCacheDefinition1.xml"),
		"xl/pivotTables/pivot1.xml": []byte(`<pivotTableDefinition><pivotFields><pivotField/><pivotField axis="axisRow"/></pivotFields>
			</pivotTableDefinition>`),
		"xl/pivotCache/pivotCacheDefinition1.xml": []byte(`<pivotCacheDefinition><cacheSource connectionId="2"/>
			<cacheFields><cacheField name="email"/><cacheField name="country"/></cacheFields></pivotCacheDefinition>`),
		"xl/queryTables/queryTable1.xml": []byte(`<queryTable connectionId="1"><queryTableRefresh><queryTableFields>
			<queryTableField name="Amount"/><queryTableField name="Mine" dataBound="0"/>
			</queryTableFields></queryTableRefresh></queryTable>`),
		"xl/connections.xml": []byte(`<connections>
			<connection id="1"><dbPr connection="Provider=Microsoft.Mashup.OleDb.1;Location=Takings"
				command="SELECT * FROM [Takings]"/></connection>
			<connection id="2" name="People"><dbPr connection="DSN=wh;PWD=hunter2"
				command='"raw"."customers"' commandType="3"/></connection>
			<connection id="3" name="Gross"><dbPr connection="DSN=wh" command="SELECT gross_x000d__x000a_FROM raw.orders"/></connection>
			</connections>`),
	})
}

const formulas = `section Section1;
shared Stage = PostgreSQL.Database("h", "shop"){[Schema="raw",Item="orders"]}[Data];
[Description = "a;b"] shared Takings = Table.Group(Stage, {"channel"}, {{"Amount", each List.Sum([net]), type nullable number}});`

func TestAWorkbookReadsWhatItsSheetsShow(t *testing.T) {
	t.Parallel()
	testbed.Want(t, summary(t, find(t, optionsFor(t, files{"Q4.xlsx": workbook(formulas)})), shop),
		`Q4, query Gross [workbook] Finance: orders.gross
Q4, query People [workbook] Finance: customers.country
Q4, sheet Takings [workbook] Finance: orders.channel(group) orders.net
`)
}

func TestATemplateIsRead(t *testing.T) {
	t.Parallel()
	template := zipped(files{
		"DataModelSchema": asUTF16(`{"model": {"tables": [{"name": "T", "columns": [{"name": "N", "sourceColumn": "name"}],
			"partitions": [{"source": {"type": "m",
				"expression": "Sql.Database(\"h\", \"d\", [Query=\"select * from [raw].[customers]\"])"}}]}]}}`),
		"Report/Layout": asUTF16(`{"sections": [{"displayName": "One", "filters": "{\"From\": [{\"Name\": \"t\", \"Entity\": \"T\"}], ` +
			`\"Where\": {\"Expression\": {\"SourceRef\": {\"Source\": \"t\"}}, \"Property\": \"N\"}}"}]}`),
	})
	testbed.Want(t, summary(t, find(t, optionsFor(t, files{"Sales.pbit": template, "Sales.pbix": nil})), shop),
		"Sales [semantic]: customers.name\nSales, page One [dashboard]: customers.name(filter)\n")
}

func TestWhatCannotBeOpenedProtectsEverything(t *testing.T) {
	t.Parallel()
	for reason, all := range map[string]files{
		"save it beside this one as a .pbip": {"a.pbix": zipped(files{"DataModel": nil})},
		"damaged, cut off or locked":         {"a.twbx": zipped(files{"a.twb": nil})[:40]},
		"an archive within 2 others":         {"a.zip": zipped(files{"b.zip": zipped(files{"c.zip": zipped(files{"d": nil})})})},
		"larger than 64 MiB":                 {"a.twbx": zipped(files{"a.twb": make([]byte, 65<<20)})},
		"nested more than 500 deep":          {"a.twbx": zipped(files{"a.twb": []byte(strings.Repeat("<a>", 600))})},
		"Power Query cannot be parsed":       {"a.xlsx": workbook("section Section1; shared A = let")},
	} {
		got := summary(t, find(t, optionsFor(t, all)), shop)
		testbed.WantIn(t, got, reason)
		testbed.WantIn(t, got, "customers.email?")
	}
}

func TestAConnectionCanBeMapped(t *testing.T) {
	t.Parallel()
	panel := func(source string) []byte {
		return []byte(`{"title": "` + source + `",
			"panels": [{"datasource": {"uid": "` + source + `"}, "rawSql": "select net from orders"}]}`)
	}
	o := optionsFor(t, files{"a.json": panel("wh-eu"), "b.json": panel("billing")})
	o.Connections = map[string]config.BIConnection{"wh-*": {SearchPath: []string{"raw"}}, "billing": {Elsewhere: true}}
	testbed.Want(t, summary(t, find(t, o), shop), "wh-eu [dashboard]: orders.net\n")
}

func TestAPathWithNoArtefactIsAnError(t *testing.T) {
	t.Parallel()
	_, err := bi.Source{}.Find(optionsFor(t, files{"logo.png": nil, "package.json": []byte("{}")}), nil)
	testbed.WantIn(t, fmt.Sprint(err), "has no file of a BI tool")
}

// FuzzArtefacts changes one file of a project at a time. Whatever it holds, reading ends, and without an error or a panic.
func FuzzArtefacts(f *testing.F) {
	all := cases(f)
	for path, archive := range all {
		for name, data := range inputsOf(archive) {
			f.Add(path, name, data)
		}
	}
	f.Fuzz(func(t *testing.T, path, name string, data []byte) {
		if all[path] == nil || inputsOf(all[path])[name] == nil {
			t.Skip()
		}
		changed := inputsOf(all[path])
		changed[name], changed["spare.lkml"] = data, nil
		find(t, optionsFor(t, changed))
	})
}

func FuzzPowerQuery(f *testing.F) {
	f.Add(formulas)
	f.Add(`section S; shared F = (n as number) as table =>
		if n > 0 then @F(n - 1) & try T[[a],[b]]? otherwise {1..2} else type table [a = text];
		shared G = F(1);`)
	f.Fuzz(func(t *testing.T, text string) {
		if found := find(t, optionsFor(t, files{"a.xlsx": workbook(text)})); len(found.Sources) == 0 {
			t.Error("the workbook's other connections were lost")
		}
	})
}
