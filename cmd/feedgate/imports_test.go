package main

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. Each may import only those on earlier lines.
var layers = strings.Split(`sqlparse problem words parallel cache grants driverenv example
secret textfile
tomlfile quarantine
manifests
lineage rows querylog testbed
grader
alerts config
consumers feedfile warehouse
ledger
estate oncall
gate starter
watch replay models dbtexport judge
report
render
feedgate`, "\n")

func TestImportsRunOneWay(t *testing.T) {
	t.Parallel()
	const module = "github.com/feedgate/feedgate/"
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(importPath string) int {
		return slices.IndexFunc(layers, func(line string) bool { return slices.Contains(strings.Fields(line), path.Base(importPath)) })
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		if layer(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, to := range paths[1:] {
			switch {
			case strings.HasPrefix(to, module) && (layer(to) >= layer(from) || path.Base(to) == "testbed"),
				from == "grader" && slices.Contains([]string{"os", "net", "net/http", "database/sql"}, to),
				strings.Contains(to, "pg_query_go") && !slices.Contains([]string{"internal/sqlparse", "manifests", "lineage"}, from):
				t.Errorf("%s may not import %s", from, to)
			}
		}
	}
}
