package sqlite

import (
	"testing"

	"github.com/feedgate/feedgate/internal/warehouse/enginetest"
	"github.com/feedgate/feedgate/manifests"
)

func TestEngine(t *testing.T) { enginetest.Run(t, Open, manifests.SQLite) }
