package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Mending is how a feed's deliveries are put right on the way in.
type Mending struct {
	Renames  map[string]string `toml:"renames"` // the arriving name, and the target's
	Casts    map[string]string `toml:"casts"`   // the target's column, and SQL over the arriving row
	Mode     string            `toml:"mode"`
	NewestBy string            `toml:"newest_by"`
	Rejects  Rejects           `toml:"rejects"`
	KeepHeld bool              `toml:"keep_held"`
}

// Merges reports whether an arriving row takes the place of the target's row with its key.
func (m Mending) Merges() bool { return m.Mode == "merge" }

// Rejects say where the rows go that break a rule.
type Rejects struct {
	Table string `toml:"table"`
	Most  Limit  `toml:"most"`
}

// A Limit is a number of rows, or a share of them. Its zero value is 1%.
type Limit struct {
	text   string
	amount float64
}

// UnmarshalText reads 100 or "1%".
func (l *Limit) UnmarshalText(text []byte) (err error) {
	l.text = strings.ReplaceAll(string(text), " ", "")
	number, isShare := strings.CutSuffix(l.text, "%")
	l.amount, err = strconv.ParseFloat(number, 64)
	isValid := isShare && l.amount <= 100 || !isShare && l.amount == float64(int64(l.amount))
	if err != nil || l.amount < 0 || !isValid {
		return fmt.Errorf(`%q is no limit; write a share such as "1%%", or a number of rows`, text)
	}
	return nil
}

func (l Limit) String() string {
	if l.text == "" {
		return "1%"
	}
	return l.text
}

// Allows reports whether so many of all the rows are within it.
func (l Limit) Allows(some, all int64) bool {
	switch {
	case l.text == "":
		return 100*some <= all
	case strings.HasSuffix(l.text, "%"):
		return float64(100*some) <= l.amount*float64(all)
	}
	return float64(some) <= l.amount
}

func (f Feed) checkMending() *mistake {
	needsAppend := map[string]bool{"mode": f.Merges(), "rejects": f.Rejects != Rejects{}, "keep_held": f.KeepHeld}
	for _, key := range slices.Sorted(maps.Keys(needsAppend)) {
		if needsAppend[key] && !f.CanAppend() {
			return &mistake{key, "has " + key + ", which needs a stage and a target on one connection, and no cursor",
				"give it those, or take " + key + " off it"}
		}
	}
	switch {
	case f.Merges() && f.Where != "":
		return &mistake{"where", "merges, and so may not have where", "filter the rows in the stage, or in a view that is the source"}
	case f.NewestBy != "" && !f.Merges():
		return &mistake{"newest_by", "has newest_by, and does not merge", `add mode = "merge"`}
	case f.Rejects != Rejects{} && f.Rejects.Table == "":
		return &mistake{"rejects", "has rejects without a table", `write rejects = { table = "raw.rejects", most = "1%" }`}
	case slices.Contains(slices.Collect(maps.Values(f.Casts)), ""):
		return &mistake{"casts", "has an empty cast", `write casts = { fee = "replace(fee, ',', '.')" }`}
	}
	for _, arriving := range slices.Sorted(maps.Keys(f.Renames)) {
		if target := f.Renames[arriving]; target == "" || target == arriving {
			return &mistake{"renames", "renames " + arriving + " to nothing new", `write renames = { arriving_name = "the_targets_name" }`}
		}
	}
	return nil
}
