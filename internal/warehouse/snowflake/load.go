package snowflake

import (
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

func (engine) LoadSyntax() warehouse.LoadSyntax {
	return warehouse.LoadSyntax{
		Collation:     literal,
		TimestampType: "timestamp_ltz",
		LongTextType:  "varchar",
		IDType:        "varchar(255)",
		AddColumn:     "ADD COLUMN IF NOT EXISTS", // since workers cannot lock each other out of DDL
		ClaimByMerge:  true,
	}
}

// TargetRules has no constraints, since Snowflake enforces only NOT NULL.
func (engine) TargetRules(_ warehouse.Session, target manifests.Table, _ manifests.Name) (warehouse.TargetRules, error) {
	if !target.View {
		return warehouse.TargetRules{}, nil
	}
	noRows := warehouse.TableObstacle("the target is a view, which takes no rows", "Make the table behind it the feed's target.")
	return warehouse.TargetRules{WhyColumnsFixed: "it is a view", Obstacles: []warehouse.Obstacle{noRows}}, nil
}

// No reader ever waits for a lock on Snowflake, and the MERGE that records a load settles any race.

func (engine) LimitWaits(warehouse.Session, warehouse.Timeouts) error           { return nil }
func (engine) Lock(warehouse.Session, manifests.Name, warehouse.Timeouts) error { return nil }
func (engine) Unlock(warehouse.Session) error                                   { return nil }
