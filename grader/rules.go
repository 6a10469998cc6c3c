package grader

import (
	"cmp"
	"slices"

	"github.com/feedgate/feedgate/manifests"
)

// A Rule gives one sort of change its band. An ID is never reused.
type Rule struct {
	ID      string
	Default Band // under a policy of version 1; see [Rule.DefaultIn]
	When    string
	Fix     string

	since2 Band // its default from version 2 on, if that is another
	counts bool // its findings count rows, so it can have thresholds
	match  func(facts) bool
}

// Rules returns the rule table.
func Rules() []Rule { return slices.Clone(rules) }

// LatestVersion is the newest version of a policy. Versions differ only in their defaults.
const LatestVersion = 2

// DefaultIn returns the rule's band under a policy of the given version that does not name it.
func (r Rule) DefaultIn(version int) Band {
	if version >= 2 && r.since2 != None {
		return r.since2
	}
	return r.Default
}

// WhatToDo returns the finding's own next step or, failing that, its rule's.
func (f Finding) WhatToDo() string {
	return cmp.Or(f.Fix, ruleNamed(f.Rule).Fix)
}

// ruleNamed returns the zero Rule for an ID that none has.
func ruleNamed(id string) Rule {
	if i := slices.IndexFunc(rules, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return rules[i]
	}
	return Rule{}
}

// facts is an observation as the policy sees it.
type facts struct {
	Observation
	read, joinKey bool
	converted     bool // column-converted takes the place of the retyping
}

func (f facts) is(kinds ...manifests.Kind) bool { return slices.Contains(kinds, f.Kind) }
func (f facts) breaks() bool                    { return len(f.Readers) > 0 }

func kind(k manifests.Kind) func(facts) bool { return func(f facts) bool { return f.is(k) } }
func read(k manifests.Kind) func(facts) bool { return func(f facts) bool { return f.is(k) && f.read } }
func readNotKey(k manifests.Kind) func(facts) bool {
	return func(f facts) bool { return f.is(k) && f.isRetyped() && f.read && !f.joinKey }
}

// Where rules of one band match, the later wins, so the general come before the particular.
var rules = []Rule{{
	ID: "column-added", Default: Informational,
	When:  "A column is new, or no longer invisible.",
	Fix:   "Nothing. Add it to the target and the manifest if you want to keep it.",
	match: func(f facts) bool { return f.is(manifests.Added, manifests.Revealed) },
}, {
	ID: "added-column-breaks-query", Default: Warning, since2: Stop,
	When: "A new column makes a query fail or return something else: an ambiguous or captured name, a `NATURAL JOIN`, " +
		"a whole-row value, or a `*` under `DISTINCT`, in a set operation, in a positional `INSERT` or in a Snowflake view.",
	Fix:   "Qualify the name, or spell out the columns, in the queries listed.",
	match: func(f facts) bool { return f.is(manifests.Added, manifests.Revealed) && f.breaks() },
}, {
	ID: "columns-reordered", Default: Informational,
	When:  "The same columns come in another order.",
	Fix:   "Nothing, if the load goes by name.",
	match: kind(manifests.Reordered),
}, {
	ID: "reorder-breaks-query", Default: Warning, since2: Stop,
	When:  "The order changed, and a query depends on it, as a `UNION` of stars does.",
	Fix:   "Spell out the columns in the queries listed.",
	match: func(f facts) bool { return f.is(manifests.Reordered) && f.breaks() },
}, {
	ID: "unread-column-dropped", Default: Informational,
	When:  "A column that nothing reads is gone.",
	Fix:   "Nothing.",
	match: func(f facts) bool { return f.is(manifests.Dropped, manifests.Hidden) && !f.read },
}, {
	ID: "read-column-dropped", Default: Stop,
	When:  "A column that something reads is gone or renamed, or has become invisible to a `*`.",
	Fix:   "Have the source restore it, or map the new name back. Otherwise update the readers, then clear the hold.",
	match: func(f facts) bool { return f.is(manifests.Dropped, manifests.Hidden) && f.read },
}, {
	ID: "unread-column-retyped", Default: Informational,
	When:  "A column that nothing reads has another type.",
	Fix:   "Check that the target can hold it.",
	match: func(f facts) bool { return f.isRetyped() && !f.read },
}, {
	ID: "read-column-widened", Default: Warning,
	When:  "A read column, not a join key, has a type that holds every old value and more.",
	Fix:   "Widen any cast or extract that assumes the old size, and the target too unless `append` has.",
	match: readNotKey(manifests.Widened),
}, {
	ID: "read-column-narrowed", Default: Warning,
	When:  "A read column, not a join key, has a type that holds less than before.",
	Fix:   "Ask the source whether values are now cut or rounded.",
	match: readNotKey(manifests.Narrowed),
}, {
	ID: "read-column-retyped", Default: Stop,
	When:  "A read column, not a join key, has a type of another meaning: date to text, a time zone gained or lost, another collation.",
	Fix:   "Cast it back on the way in, or update the readers, then clear the hold.",
	match: readNotKey(manifests.Retyped),
}, {
	ID: columnConverted, since2: Warning,
	When: "`append` loads a retyped column into the target's type, and every value survives the round trip. " +
		"It takes the place of the retyping's finding, which stands on a join key, and wherever this rule is off.",
	Fix:   "Nothing for now: each delivery is tried again. Ask the source whether the new type is meant.",
	match: func(f facts) bool { return f.converted },
}, {
	ID: "widening-changes-results", since2: Stop,
	When: "In the wider type, the same values would give a reader other results: " +
		"a date that becomes a timestamp, or an integer that gains decimals under a division or in text. " +
		"On PostgreSQL, the `sum` of a `bigint` has decimals, and that of an `integer` does not.",
	Fix:   "Keep the target's type, or update the readers and clear the hold.",
	match: func(f facts) bool { return f.isRetyped() && f.widensResults() },
}, {
	ID: "join-key-retyped", Default: Stop,
	When:  "A join key has another type, even a wider one.",
	Fix:   "Change both sides of the join together, then clear the hold.",
	match: func(f facts) bool { return f.isRetyped() && f.joinKey },
}, {
	ID: "narrowing-loses-values", since2: Stop,
	When:  "A read column's new type may have rounded or cut what arrives: fewer decimals, a coarser time, or a length that values reach.",
	Fix:   "Ask the source whether values were rounded or cut. If none was, clear the hold.",
	match: facts.losesValues,
}, {
	ID: "column-mapped", Default: Informational,
	When:  "One of the feed's `renames` or `casts` has applied, for the first time.",
	Fix:   "Nothing.",
	match: kind(Mapped),
}, {
	ID: "read-column-nullable", Default: Warning,
	When:  "A read column lost `NOT NULL`.",
	Fix:   "Check the readers' `NOT IN`, joins and sums for what a NULL would do.",
	match: read(manifests.Nullable),
}, {
	ID: "key-not-unique", Default: Stop, counts: true,
	When:  "The primary key repeats within the delivery, even with a NULL part. In a merge, only differing rows that tie count.",
	Fix:   "Remove the repeats, which would multiply rows in every join, and deliver again.",
	match: kind(DuplicateKey),
}, {
	ID: "key-already-loaded", since2: Stop, counts: true,
	When:  "`append` would add rows whose primary key the target has already.",
	Fix:   "If they replace the older rows, set `mode = \"merge\"`. Otherwise have the source leave them out.",
	match: kind(AlreadyLoaded),
}, {
	ID: "rows-rejected", Default: Warning, counts: true,
	When:  "Rows that break a rule go to the feed's table of rejects, and the others load.",
	Fix:   "Look at them there, and have the source send them again, mended.",
	match: kind(Rejected),
}, {
	ID: "too-many-rejects", Default: Stop,
	When:  "More rows break a rule than `rejects` allows, so none is rejected, and those rules stand.",
	Fix:   "Have the source mend the delivery, or raise `most`.",
	match: kind(TooManyRejects),
}, {
	ID: "row-count-changed", since2: Warning, counts: true,
	When:  "The number of rows is far outside that of the feed's recent deliveries.",
	Fix:   "Ask the source whether the delivery is whole. A lasting change becomes usual by the fourth delivery.",
	match: kind(RowCount),
}, {
	ID: "null-rate-changed", since2: Warning, counts: true,
	When:  "The share of NULLs in a read column is far outside that of the feed's recent deliveries.",
	Fix:   "Ask the source whether the column is still filled as it was.",
	match: read(NullRate),
}, {
	ID: "new-filtered-value", Default: Warning, counts: true,
	When:  "A categorical column that something filters on has a value never seen before.",
	Fix:   "Decide whether each filter should take in the new value.",
	match: func(f facts) bool { return f.is(NewValue) && (f.breaks() || f.AssumedRead) },
}, {
	ID: "read-column-emptied", Default: Warning, counts: true,
	When:  "A read column that used to hold values is NULL in every row.",
	Fix:   "Ask the source: this is how many loaders show a dropped column.",
	match: read(Emptied),
}, {
	ID: "required-value-missing", Default: Warning, counts: true,
	When:  "A required column, or a part of the primary key, is NULL.",
	Fix:   "Have the source fill it, or stop requiring it.",
	match: kind(MissingValue),
}, {
	ID: "orphan-key", Default: Warning, counts: true,
	When:  "A value is missing from the parent table that the feed declares for it.",
	Fix:   "Load the parent first. Inner joins drop these rows.",
	match: kind(OrphanKey),
}, {
	ID: "value-format-changed", Default: Warning,
	When:  "A read column's dates or numbers are spelled otherwise than in the last accepted file, or it has its first `NULL` written out.",
	Fix:   "Check that the loader reads the new spelling rightly, since the gate may not warn of it again.",
	match: read(FormatChanged),
}, {
	ID: "file-layout-changed", Default: Informational, since2: Warning,
	When:  "The separator, the encoding, the header row or the spelling of a read column's name differs from the last accepted file.",
	Fix:   "Check that the loader detects it too.",
	match: kind(LayoutChanged),
}, {
	ID: "file-trailer-added", Default: Warning, since2: Stop,
	When:  "A file ends in more rows of totals or footer than any earlier one did, and `trailer_rows` is not set.",
	Fix:   "Make sure that the loader skips those rows, and then clear the hold. Or have the source leave them out.",
	match: kind(TrailerAdded),
}, {
	ID: "file-repeated", Default: Warning,
	When:  "A feed that takes each new file is sent the last file's bytes under a new name.",
	Fix:   "Check that its rows do not load twice. Switch the rule off for a feed whose files may stay the same.",
	match: kind(FileRepeated),
}, {
	ID: "empty-delivery", Default: Warning,
	When:  "The delivery has its columns and no rows.",
	Fix:   "Check the job that made it. Switch the rule off for a feed that is often empty.",
	match: kind(EmptyDelivery),
}, {
	ID: "table-added", Default: Informational,
	When:  "A table is new.",
	Fix:   "Nothing.",
	match: kind(manifests.TableAdded),
}, {
	ID: "unread-table-dropped", Default: Informational,
	When:  "A table that nothing reads is gone.",
	Fix:   "Nothing.",
	match: func(f facts) bool { return f.is(manifests.TableDropped, PartitionsDropped) && !f.read },
}, {
	ID: "read-table-dropped", Default: Stop,
	When:  "A table that something reads is gone, or has lost all its rows with its partitions.",
	Fix:   "Restore it, or put a view in its place.",
	match: func(f facts) bool { return f.is(manifests.TableDropped, PartitionsDropped) && f.read },
}, {
	ID: "feed-silent", Default: Warning,
	When:  "There was no check, or no new delivery, within the feed's `expect_every`.",
	Fix:   "Find out whether the job is paused or the source has stopped.",
	match: kind(Silent),
}, {
	ID: "delivery-repeated", Default: Informational, since2: Stop,
	When: "`append` is given a new load id, and exactly the rows of the feed's last load.",
	Fix: "Check that the loader has refreshed the stage. If this is a retry, give it that load's `--load-id`. " +
		"If the same rows really have come twice, clear the hold or pass `--again`.",
	match: kind(Repeated),
}, {
	ID: "load-id-reused", Default: Warning, since2: Stop,
	When:  "`append` is given the id of an earlier load, and other rows. It loads nothing.",
	Fix:   "Append under a new `--load-id`, or pass `--again`. The earlier rows stay in the target either way.",
	match: kind(ReusedID),
}, {
	ID: "load-failed", Default: Warning,
	When:  "`append` or the load command failed. Under version 2 it pages if no load has succeeded `grace` later.",
	Fix:   "Mend the cause, and run the load again.",
	match: kind(LoadFailed),
}, {
	ID: "load-uncertain", Default: Stop,
	When:  "Under `take = \"new\"`, the load command was started on a file, and never heard to end.",
	Fix:   "Look in the target for the file's rows. If they are there, run `clear --discard`. If they are not, `clear` loads it again.",
	match: kind(LoadUncertain),
}, {
	ID: "parent-held", Default: Stop,
	When:  "A feed that this one comes `after` is held, or has failed. It sends no page of its own.",
	Fix:   "Mend that feed, and run this one again.",
	match: kind(ParentHeld),
}, {
	ID: usageUnknown, Default: Warning,
	When: "A column's drop or type change would pass as unread, " +
		"but the list is older than `max_age`, or no known SQL reads the table at all.",
	Fix: "Refresh the list, or add the missing SQL to `[lineage]`. " +
		"If your SQL has another name for the table, make that the feed's `target`.",
	match: func(f facts) bool {
		return (f.is(manifests.Dropped, manifests.Hidden) || f.isRetyped()) && !f.read && f.Doubt != ""
	},
}, {
	ID: appendUnsafe, Default: Stop,
	When: "The append itself would fail or damage rows: columns shift under `load_by = \"position\"`, " +
		"a required target column without a default is missing, or the target's scale would round arriving values. " +
		"Where `append` loads, it is also whatever the target's types, constraints, partitions or grants would refuse.",
	Fix:   "Change the target or the load to match, then run again.",
	match: func(f facts) bool { return f.Unsafe != "" },
}}

const (
	usageUnknown    = "usage-unknown"
	columnConverted = "column-converted"
	appendUnsafe    = "append-unsafe"
)
