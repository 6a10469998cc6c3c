package observe

import (
	"context"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strconv"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/delivery"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/timing"
)

// Read reads a delivery, compares it, and plans any append. The usage says which columns' values are worth watching.
func (o Observer) Read(ctx context.Context, request Request, usage grader.Usage) (r Reading, err error) {
	defer timing.Stage(o.Workspace.Log, "read delivery", slog.String("feed", request.Name))()
	r = request.Unread()
	switch {
	case request.Given != nil:
		r.Delivery, err = o.mend(ctx, r, usage, r.Delivery)
	case r.Files.Absent:
		r.Delivery.Notes = r.Files.Notes
		return r, nil
	case r.isFile():
		r.Delivery, err = o.readFiles(ctx, &r, usage)
	default:
		r.Delivery, err = o.readTable(ctx, r, usage, request.LastDelivery)
	}
	if err != nil {
		return r, err
	}
	if r.Append != nil {
		r.LoadID = r.Append.loadID(ledger.Naming{LoadID: r.LoadID, Digest: r.Delivery.Profile.Digest})
	}
	if r.LoadID != "" {
		r.Delivery.ID = ledger.NamedDelivery(r.LoadID)
		r.Delivery.Repeats = false
	}
	if r.Uncatalogued {
		r.Delivery.Notes = append(r.Delivery.Notes, "[lineage] schema has no table "+r.SQLName.String()+" to compare the delivery with.")
	}
	r.Changes = compare(r)
	if r.Append != nil {
		r.Plan, err = o.planAppend(ctx, answer{r, usage})
	}
	return r, err
}

func (o Observer) readTable(ctx context.Context, r Reading, usage grader.Usage, lastDelivery string) (Delivery, error) {
	if !r.Source.Exists {
		return Delivery{}, r.Source.Missing()
	}
	d, err := o.mendAndCheckNames(ctx, r, usage, Delivery{Table: r.Source.Table})
	if err != nil || !r.Settings.RowChecks.On() && r.Append == nil {
		return d, err
	}
	r.Delivery = d
	asked, err := o.askTable(ctx, r, usage)
	if err != nil {
		return d, err
	}
	profile, err := r.Source.Scan(ctx, d.stage, asked)
	if err != nil {
		return d, err
	}
	d.asked, d.Profile, d.ID = asked, &profile, profile.Digest
	if r.LoadID == "" && rows.IsFormat1Digest(lastDelivery) { // its findings, and any clearance, go by that name
		earlier, err := r.Source.Format1Digest(ctx, d.stage, asked)
		if err != nil {
			return d, err
		}
		if earlier == lastDelivery {
			d.ID = earlier
		}
	}
	if asked.After != "" && profile.Rows == 0 { // nothing has landed since the last load
		return Delivery{Table: d.Table, mappings: d.mappings, Repeats: true,
			Notes: []string{"No row is newer than the last accepted load."}}, nil
	}
	return d, nil
}

func (o Observer) readFiles(ctx context.Context, r *Reading, usage grader.Usage) (Delivery, error) {
	asked, err := o.question(*r, usage, r.Before).ask(ctx)
	if err != nil {
		return Delivery{}, err
	}
	file, err := r.Files.read(ctx, o.Finder.Stores, o.fileOptions(*r, asked))
	if err != nil {
		return Delivery{}, withWayPast(o.Workspace.Policy, *r, err)
	}
	d := Delivery{Table: file.Table, ID: file.Profile.Digest, Profile: &file.Profile, file: file, asked: asked}
	d.Notes = slices.Concat(r.Files.Notes, file.Notes)
	if r.Files.New { // two nights may have the same rows
		d.ID += " " + strconv.Quote(r.Files.Parts[0].Name)
	}
	if d, err = o.mendAndCheckNames(ctx, *r, usage, d); err != nil {
		return d, err
	}
	return d, testFile(ctx, file, asked.Tests)
}

func (o Observer) mendAndCheckNames(ctx context.Context, r Reading, usage grader.Usage, d Delivery) (Delivery, error) {
	d, err := o.mend(ctx, r, usage, d)
	if err != nil {
		return d, err
	}
	notes, err := CheckNames(o.Workspace.Policy, r.Feed, d.Table)
	d.Notes = append(d.Notes, notes...)
	return d, err
}

func (o Observer) fileOptions(r Reading, asked rows.Request) delivery.Options {
	options := delivery.Options{
		FileOptions: r.Settings.FileOptions,
		Table:       r.Before,
		Accepted:    r.Files.accepted,
		Renames:     r.renames(),
		Formats:     map[string]string{},
		Dialect:     o.Finder.Dialect(),
		Request:     asked,
		AllValues:   r.Before == nil && r.Settings.RowChecks.On(),
		Name:        r.Files.CopyOf,
		ByPosition:  r.Settings.ByPosition(),
		NeedsSums:   r.Settings.TakesNew() || r.Settings.Quarantine != "",
	}
	if hadFile := r.Memory.Layout.Format != ""; hadFile && r.Memory.Baseline != nil {
		for _, c := range r.Memory.Baseline.Columns {
			options.Formats[c.Name] = ""
		}
	}
	for name, c := range r.Memory.Columns {
		options.Formats[name] = c.Format
	}
	if progress := o.Workspace.Progress; progress != nil {
		options.Progress = func(size int64) io.WriteCloser { return progress(r.Name, size) }
	}
	return options
}

// testFile adds to a file's profile what a table's has from its scan.
func testFile(ctx context.Context, file *delivery.Delivery, tests []rows.Test) error {
	for _, test := range tests {
		i := file.Table.Find(test.Column)
		if i < 0 {
			continue
		}
		column := file.Table.Columns[i].Name
		values := file.Columns[column].Values
		failing, err := test.File(ctx, slices.Sorted(maps.Keys(values)))
		if err != nil {
			return err
		}
		var tallies []rows.Tally
		for _, value := range failing {
			tallies = append(tallies, values[value])
		}
		file.Profile.Columns[column].Fail(test, rows.Sum(tallies))
	}
	return nil
}

// loadID is the given one, unless these rows are known to go by another.
func (a *Append) loadID(given ledger.Naming) string {
	switch {
	case !a.Again && a.Forerunner.IsRetriedBy(given):
		return a.Forerunner.LoadID
	case a.Preview && given.LoadID == "" && a.LastNamed.Digest == given.Digest:
		return a.LastNamed.LoadID
	}
	return given.LoadID
}
