package observe

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// drop is that of the outermost object that has gone with the field.
func (w *fieldWatch) drop(ctx context.Context, f rows.Field, isOld bool) (o grader.Observation, err error) {
	if f.Path, err = w.outermostLost(ctx, f); err != nil {
		return o, err
	}
	o = w.usage.Observe(manifests.Change{Kind: manifests.Dropped, Column: w.name(f.Path)})
	if isOld || slices.Contains(f.Path, manifests.Element) {
		return o, nil
	}
	keys, err := w.newKeysBeside(ctx, f)
	if renamed := f.Path.RenamedAmong(keys); renamed != nil {
		o.RenamedTo = w.name(renamed)
	}
	return o, err
}

func (w *fieldWatch) outermostLost(ctx context.Context, f rows.Field) (manifests.Path, error) {
	var parents []rows.Field
	for n := 1; n < len(f.Path); n++ {
		parents = append(parents, rows.Field{Column: f.Column, Path: f.Path[:n]})
	}
	lost := -1
	if inFile := w.fieldsInFile(); inFile != nil {
		lost = slices.IndexFunc(parents, func(parent rows.Field) bool {
			return !slices.ContainsFunc(inFile, func(have manifests.Field) bool { return slices.Equal(have.Path, parent.Path) })
		})
	} else if parents != nil && !w.isFile() {
		p, err := w.Source.CountFields(ctx, w.Delivery.stage, parents)
		if err != nil {
			return nil, err
		}
		lost = slices.IndexFunc(p.Fields, func(count rows.FieldCount) bool { return count.Present == 0 })
	}
	if lost < 0 {
		return f.Path, nil
	}
	return parents[lost].Path, nil
}

func (w *fieldWatch) fieldsInFile() []manifests.Field {
	if !w.isFile() {
		return nil
	}
	return w.Delivery.Table.Columns[w.Delivery.Table.Find(w.column.spelling)].Fields
}

// arrivingKeys are those of the objects at a place.
func (w *fieldWatch) arrivingKeys(ctx context.Context, at rows.Field) (keys []string, err error) {
	if !w.isFile() {
		return w.Source.Keys(ctx, w.Delivery.stage, at)
	}
	for _, f := range w.fieldsInFile() {
		if len(f.Path) == len(at.Path)+1 && slices.Equal(f.Path[:len(at.Path)], at.Path) {
			keys = append(keys, f.Path[len(at.Path)])
		}
	}
	return keys, nil
}

// newKeysBeside finds none unless there is a target to tell the new from the old.
func (w *fieldWatch) newKeysBeside(ctx context.Context, f rows.Field) ([]string, error) {
	if !w.targetHoldsJSON() {
		return nil, nil
	}
	parent := rows.Field{Column: f.Column, Path: f.Path[:len(f.Path)-1]}
	keys, err := w.arrivingKeys(ctx, parent)
	if err != nil {
		return nil, err
	}
	parent.Column = w.column.Name
	old, err := w.Target.Keys(ctx, warehouse.StageOf(w.Target.Table), parent)
	lost := f.Path[len(f.Path)-1]
	return slices.DeleteFunc(keys, func(key string) bool { return key == lost || slices.Contains(old, key) }), err
}
