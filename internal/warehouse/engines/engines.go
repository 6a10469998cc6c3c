// Package engines opens a connection on whichever engine its URL names. Start with [Open].
package engines

import (
	"log/slog"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// DialectOf tells a connection's engine without connecting.
func DialectOf(c config.Connection) (manifests.Dialect, error) { return warehouse.DialectOf(c) }

// Open prepares a connection. Files that it names are relative to dir.
func Open(name string, c config.Connection, dir string, _ *slog.Logger) (*warehouse.DB, error) {
	return warehouse.Open(name, c, dir)
}
