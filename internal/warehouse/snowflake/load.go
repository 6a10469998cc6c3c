package snowflake

import (
	"strings"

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
		Matches:       matches,
		Fingerprint:   "HASH(%s)",
		ClaimByMerge:  true,
	}
}

// TargetRules has no constraints, since Snowflake enforces only NOT NULL.
func (engine) TargetRules(s warehouse.Session, target manifests.Table) (warehouse.TargetRules, error) {
	if target.Columns == nil {
		return warehouse.TargetRules{}, nil
	}
	kind, err := kindOf(s, target.Name)
	switch kind {
	case plainTable:
		return warehouse.TargetRules{}, err
	case icebergTable:
		return warehouse.TargetRules{Kind: kind, NewColumnType: icebergType}, nil
	}
	kind = "a " + strings.ToLower(kind)
	noRows := warehouse.TableObstacle("the target is "+kind+", which takes no rows", "Make the table behind it the feed's target.")
	return warehouse.TargetRules{WhyColumnsFixed: "it is " + kind, Obstacles: []warehouse.Obstacle{noRows}}, nil
}

// icebergType is the nearest that an Iceberg table has: text and bytes have no length there, and times have six decimals.
func icebergType(t manifests.Type) manifests.Type {
	name, _, _ := strings.Cut(t.String(), "(")
	switch t.Family {
	case manifests.Text, manifests.Binary:
		return manifests.ParseType(name, manifests.Snowflake)
	case manifests.Time, manifests.Timestamp:
		return manifests.ParseType(name+"(6)", manifests.Snowflake)
	}
	return t
}

// No reader ever waits for a lock on Snowflake, and the MERGE that claims a load settles any race.

func (engine) LimitWaits(warehouse.Session, warehouse.Timeouts) error           { return nil }
func (engine) Lock(warehouse.Session, manifests.Name, warehouse.Timeouts) error { return nil }
func (engine) Unlock(warehouse.Session) error                                   { return nil }
