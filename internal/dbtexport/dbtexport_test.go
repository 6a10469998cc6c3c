package dbtexport_test

import (
	"strings"
	"testing"

	"github.com/feedgate/feedgate/internal/dbtexport"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestAKeyBecomesTwoTests(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders)
	list, err := refs.Run(t.Context(), w, "", false)
	testbed.Check(t, err)
	data, _, err := dbtexport.Sources(w.Policy, list, nil, false)
	testbed.Check(t, err)
	testbed.WantIn(t, string(data), "name: orders", "name: id", "- unique:", "- not_null:", "severity: error")

	testbed.Write(t, "ours.yml", string(data))
	testbed.Check(t, dbtexport.CheckReplaceable("ours.yml"))
}

func TestSomeoneElsesFileIsKept(t *testing.T) {
	testbed.InFolder(t, "-- sources.yml --\nversion: 2")
	testbed.WantIn(t, dbtexport.CheckReplaceable("sources.yml"), "feedgate did not write it")
}

func TestAColumnsOwnBandIsExported(t *testing.T) {
	const rule = "column_rules.ID.required-value-missing = 'off'\n-- orders.toml --"
	w := workspacetest.New(t, strings.Replace(workspacetest.Orders, "-- orders.toml --", rule, 1))
	list, err := refs.Run(t.Context(), w, "", false)
	testbed.Check(t, err)
	data, _, err := dbtexport.Sources(w.Policy, list, nil, false)
	testbed.Check(t, err)
	testbed.Want(t, strings.Count(string(data), "- unique:"), "1")
	testbed.Want(t, strings.Count(string(data), "- not_null:"), "0")
}
