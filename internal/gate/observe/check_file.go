package observe

import (
	"context"
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/words"
)

var sameLayout = rowCheck{
	seeDelivery: func(a answer) (seen Seen) {
		if a.Delivery.file == nil {
			return seen
		}
		changes, layout := a.Delivery.file.Layout.Since(a.Memory.Layout)
		cause := always
		if changes != "" {
			cause = seen.observe(a.observation(grader.LayoutChanged, "", changes, rows.Tally{}))
		}
		seen.update(cause, func(m *ledger.Memory) { m.Layout = layout })
		return seen
	},
}

// knownTrailer is for the rows that the gate leaves out, since a loader that has never met them would load them.
var knownTrailer = rowCheck{
	seeDelivery: func(a answer) (seen Seen) {
		if a.Delivery.file == nil {
			return seen
		}
		found, usual := a.Delivery.file.Trailer, a.Memory.Trailer
		if usual != nil && found <= *usual {
			return seen
		}
		cause := always
		if usual != nil {
			earlier := "none"
			if *usual > 0 {
				earlier = fmt.Sprintf("at most %d", *usual)
			}
			detail := fmt.Sprintf("the file ends in %s of totals or footer, and earlier files had %s", words.Count(found, "row"), earlier)
			cause = seen.observe(a.observation(grader.TrailerAdded, "", detail, rows.Tally{}))
		}
		seen.update(cause, func(m *ledger.Memory) { m.Trailer = &found })
		return seen
	},
}

var notRepeated = rowCheck{
	seeDelivery: func(a answer) (seen Seen) {
		if !a.Files.New || a.Delivery.Profile.Empty {
			return seen
		}
		file, last := a.Files.Parts[0], a.Memory.LastFile
		if file.Sum == last.Sum && file.Name != last.Name {
			o := a.observation(grader.FileRepeated, "", file.Name+" has the same bytes as the last file, "+last.Name, rows.Tally{})
			o.Delivery = file.Name
			seen.observe(o)
		}
		seen.update(always, func(m *ledger.Memory) { m.LastFile = ledger.File{Name: file.Name, Sum: file.Sum} })
		return seen
	},
}

// sameHeader notes a respelling that the gate sees through, since a loader may not.
var sameHeader = rowCheck{
	seeColumn: func(_ context.Context, a answer, c column) (seen Seen, _ error) {
		if a.Delivery.file == nil || !a.isRead(c.Name) {
			return seen, nil
		}
		found, earlier := a.Delivery.file.Columns[c.spelling], a.Memory.Columns[c.Name].Header
		if found.Renamed || found.Header == earlier {
			return seen, nil
		}
		cause := always
		if earlier != "" {
			detail := fmt.Sprintf("is now called %q in the file, and was %q", found.Header, earlier)
			cause = seen.observe(a.observation(grader.LayoutChanged, c.Name, detail, rows.Tally{}))
		}
		seen.updateColumn(cause, c.Name, func(m *ledger.ColumnMemory) { m.Header = found.Header })
		return seen, nil
	},
}

var sameFormat = rowCheck{
	seeColumn: func(_ context.Context, a answer, c column) (seen Seen, _ error) {
		if a.Delivery.file == nil {
			return seen, nil
		}
		found := a.Delivery.file.Columns[c.spelling]
		cause := always
		if found.Previous != "" {
			detail := fmt.Sprintf("is now spelled %s, and was %s", found.Format, found.Previous)
			o := a.observation(grader.FormatChanged, c.Name, detail, rows.Tally{})
			if strings.Contains(found.Format, "??") {
				o.Fix = "Day and month cannot be told apart, so check that the loader has not swapped them in the rows that it loaded."
			}
			cause = seen.observe(o)
		}
		if !a.isRead(c.Name) { // there is no finding to wait for
			cause = always
		}
		if found.Format != "" {
			seen.updateColumn(cause, c.Name, func(m *ledger.ColumnMemory) { m.Format = found.Format })
		}
		return seen, nil
	},
}

var sameHabits = rowCheck{
	seeColumn: func(_ context.Context, a answer, c column) (seen Seen, _ error) {
		if a.Delivery.file == nil || !a.isRead(c.Name) {
			return seen, nil
		}
		all, cause := a.Delivery.file.Columns[c.spelling].Habits, always
		if usual := a.Memory.Columns[c.Name].Habits; usual != nil {
			news := (all &^ *usual).Each()
			if news == nil {
				return seen, nil
			}
			o := a.observation(grader.FormatChanged, c.Name, "now has "+words.List(news, len(news)), rows.Tally{})
			o.Delivery += " habits" // to be told apart from a new format in the same file
			all, cause = all|*usual, seen.observe(o)
		}
		seen.updateColumn(cause, c.Name, func(m *ledger.ColumnMemory) { m.Habits = &all })
		return seen, nil
	},
}
