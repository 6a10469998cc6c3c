package manifests

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// tableOf reads "name type, name type!", where ! is NOT NULL.
func tableOf(d Dialect, columns string) Table {
	t := Table{Name: NameOf("t"), Dialect: d}
	for column := range strings.SplitSeq(columns, ", ") {
		column, required := strings.CutSuffix(column, "!")
		name, typ, _ := strings.Cut(column, " ")
		t.Columns = append(t.Columns, Column{Name: name, Type: ParseType(typ, d), NotNull: required})
	}
	return t
}

func TestDiff(t *testing.T) {
	long := strings.Repeat("x", 63)
	for _, c := range []struct {
		before, after Table
		want          string
	}{
		{tableOf(Postgres, "a int, reg_country text"), tableOf(Postgres, "a int, country_code text"),
			"dropped reg_country country_code, added country_code"},
		{tableOf(Postgres, "a int, fax text"), tableOf(Postgres, "a int, born date"), "dropped fax, added born"},
		{tableOf(Postgres, "a int!, b int"), tableOf(Postgres, "b int!, a bigint"), "widened a, nullable a, reordered"},
		{tableOf(Postgres, "a int"), tableOf(Postgres, "A int"), "dropped a A, added A"},
		{tableOf(MySQL, "a int"), tableOf(MySQL, "A int"), ""},
		{tableOf(Postgres, "a text"), tableOf(Snowflake, "A text"), ""},
		{tableOf(Postgres, long+" int"), tableOf("", long+"_tail int"), ""},
	} {
		var got []string
		for _, change := range Diff(c.before, c.after) {
			got = append(got, strings.TrimSpace(fmt.Sprint(change.Kind, " ", change.Column, " ", change.RenamedTo)))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestApplyingEveryChangeLeavesNone(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func() Table {
		var columns []string
		for _, i := range r.Perm(7)[:1+r.IntN(6)] {
			columns = append(columns, fmt.Sprint("c", i, " ", []string{"int", "bigint!", "text", "date!"}[r.IntN(4)]))
		}
		return tableOf(Postgres, strings.Join(columns, ", "))
	}
	for range 2000 {
		before, after := random(), random()
		applied := before
		for _, c := range Diff(before, after) {
			applied = applied.Apply(c, after)
		}
		if left := Diff(applied, after); len(left) > 0 {
			t.Fatalf("from %v to %v, this is left: %v", before, after, left)
		}
	}
}

func TestManifestReadsBack(t *testing.T) {
	want := tableOf(Snowflake, `ID number(38,0)!, we"ird varchar(9), EMPTY`)
	want.Name, want.PrimaryKey, want.Columns[1].Values = NameOf("DB", "Lead Notes"), []string{"ID"}, []string{"a", `"b"`}
	data, err := want.Manifest()
	if err != nil {
		t.Fatal(err)
	}
	got, err := ParseManifest("m.toml", data, Postgres)
	want.Dialect = ""
	if err != nil || !cmp.Equal(got, want, cmp.AllowUnexported(Type{})) {
		t.Errorf("got %+v, %v from\n%s", got, err, data)
	}
}

func TestBadManifests(t *testing.T) {
	for text, want := range map[string]string{
		"":            "m.toml: the manifest names no table",
		"table = 't'": "has no columns",
		"table = 't'\n[[columns]]\nname = 'a'\ntype = 'intger'":                    `m.toml:4: column "a" has the unknown type "intger"`,
		"table = 't'\n[[columns]]\nname = 'a'\ntype = 'int'\nnulable = true":       `m.toml:5: [columns] has the unknown key "nulable"`,
		"table = 't'\nprimary_key = ['b']\ncolumns = [{name = 'a', type = 'int'}]": `m.toml:2: the primary key names "b"`,
	} {
		_, err := ParseManifest("m.toml", []byte(text), "")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
