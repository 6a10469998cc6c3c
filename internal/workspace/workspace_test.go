package workspace_test

import (
	"path/filepath"
	"testing"

	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestToReadALedgerCreatesNothing(t *testing.T) {
	w := workspacetest.New(t, workspacetest.Orders)
	ledgerFiles := func() []string {
		names, _ := filepath.Glob(".feedgate/*.db")
		return names
	}
	testbed.Check(t, w.ViewLedger(t.Context(), func(*ledger.Tx) error { return nil }))
	testbed.Want(t, ledgerFiles(), "[]")
	testbed.Check(t, w.WithAlerts(t.Context(), func(oncall.Service) error { return nil }))
	testbed.Want(t, ledgerFiles(), "[.feedgate/ledger.db]")
}

func TestALedgerOnAnotherEngineIsNotTakenForAFile(t *testing.T) {
	w := workspacetest.New(t, "-- policy.toml --\nledger = 'mysql://gate:s3cr3t@h/db'\nfeeds.f.source.file = 'f.csv'")
	_, err := w.OpenLedger(t.Context(), workspace.ReadWrite)
	testbed.Want(t, err, "policy.toml:1: the ledger's URL is not PostgreSQL's")
}
