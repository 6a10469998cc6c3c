package grader

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// message says what changed, in few enough words to head an alert.
func message(f facts, rule string) string {
	text := describe(f)
	switch {
	case rule == appendUnsafe && f.Kind != Refused:
		text += ": " + f.Unsafe
	case rule == columnConverted:
		text += ", and loads as " + f.From.String()
	}
	var shown []string
	for _, sample := range f.Samples {
		shown = append(shown, strconv.Quote(words.Cut(sample, 40)))
	}
	var evidence []string
	if f.Kind.ChangesType() && f.Rows > 0 {
		evidence = append(evidence, words.Count(f.Rows, "value"))
	}
	if len(shown) > 0 {
		evidence = append(evidence, "such as "+strings.Join(shown, ", "))
	}
	if f.First != "" {
		evidence = append(evidence, "first at "+f.First)
	}
	if len(evidence) > 0 {
		text += " (" + strings.Join(evidence, ", ") + ")"
	}
	return text
}

func describe(f facts) string {
	column, rows := f.Column, words.Count(f.Rows, "row")
	switch f.Kind {
	case manifests.Added:
		if f.To.Family == "" {
			return column + " added"
		}
		return fmt.Sprintf("%s added as %s", column, f.To)
	case manifests.Dropped:
		if f.RenamedTo != "" {
			return fmt.Sprintf("%s dropped (renamed to %s?)", column, f.RenamedTo)
		}
		return strings.TrimSuffix(column+" dropped, "+f.Detail, ", ")
	case manifests.Hidden:
		return column + " is now invisible, so * leaves it out"
	case manifests.Revealed:
		return column + " is no longer invisible, so * has it"
	case manifests.Widened, manifests.Narrowed, manifests.Retyped:
		if f.joinKey {
			column = "join key " + column
		}
		if f.From.Family == "" || f.To.Family == "" { // as a history may have it
			return column + " " + string(f.Kind)
		}
		return fmt.Sprintf("%s %s from %s to %s", column, f.Kind, f.From, f.To)
	case manifests.Nullable:
		return column + " may now be NULL"
	case manifests.Reordered:
		return "columns reordered: " + words.List(f.Moved, 4) + " moved"
	case manifests.TableAdded:
		return "table added"
	case manifests.TableDropped:
		return strings.TrimSuffix("table dropped, "+f.Detail, ", ")
	case PartitionsDropped:
		return "all its rows are gone, with the partitions that held them: " + f.Detail
	case DuplicateKey:
		return strings.TrimSpace("key "+column) + " repeats in " + rows
	case AlreadyLoaded:
		return strings.TrimSpace("key "+column) + " is in the target already for " + rows
	case NewValue:
		return fmt.Sprintf("%s has %s in %s", column, cmp.Or(f.Detail, "a new value"), rows)
	case Emptied:
		return fmt.Sprintf("%s is NULL throughout %s", column, rows)
	case MissingValue:
		return fmt.Sprintf("%s is required, and NULL in %s", column, rows)
	case OrphanKey:
		return fmt.Sprintf("%s is missing from %s in %s", column, f.Detail, rows)
	case EmptyDelivery:
		return "the delivery has no rows"
	case Refused:
		return f.Unsafe
	}
	return strings.TrimSpace(column + " " + f.Detail)
}

// note explains a band that the change and its readers alone would not.
func note(f facts, rule string, declaredKey bool, window string) string {
	var notes []string
	switch {
	case rule == usageUnknown:
		notes = append(notes, "It looks unread, but "+f.Doubt+".")
	case len(f.Readers) > 0 || !strings.HasPrefix(rule, "read-") && !strings.HasPrefix(rule, "join-"):
	case declaredKey:
		notes = append(notes, "The policy declares it a join key.")
	case f.AssumedRead:
		notes = append(notes, "No SQL is known, so it counts as read.")
	}
	if window != "" {
		notes = append(notes, fmt.Sprintf("The calendar window %q decided the grade.", window))
	}
	return strings.Join(notes, " ")
}
