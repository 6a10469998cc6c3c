package diff

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/manifests"
)

// observeAll compares the tables of two schemas by name.
func observeAll(ctx context.Context, observer observe.Observer, s sides) ([]observe.Result, error) {
	p := observer.Workspace.Policy
	var requests []observe.Request
	cameOrWent := map[int]manifests.Kind{}
	unpaired := slices.Clone(s.next.Tables)
	for _, before := range s.old.Tables {
		after := before
		if j := findPartner(before, unpaired); j >= 0 {
			after = unpaired[j]
			unpaired = slices.Delete(unpaired, j, j+1)
		} else {
			cameOrWent[len(requests)] = manifests.TableDropped
		}
		requests = append(requests, observe.Request{Feed: feedFor(p, before.Name, &before), Given: &after})
	}
	for _, added := range unpaired {
		cameOrWent[len(requests)] = manifests.TableAdded
		requests = append(requests, observe.Request{Feed: feedFor(p, added.Name, nil), Given: &added})
	}
	results, err := observeEach(ctx, observer, requests...)
	if err != nil {
		return nil, err
	}
	for i, kind := range cameOrWent {
		r := &results[i]
		r.Observations = append(r.Observations, r.Usage.Observe(manifests.Change{Kind: kind}))
	}
	return results, nil
}

// findPartner returns the table of the same name, or else one whose name is less fully given. It returns -1 for none.
func findPartner(before manifests.Table, tables []manifests.Table) int {
	if i := slices.IndexFunc(tables, func(t manifests.Table) bool { return t.Name == before.Name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(tables, func(t manifests.Table) bool {
		ignoresCase := dialect.Of(before.Dialect).TableNamesIgnoreCase || t.Dialect == ""
		return t.Name.Matches(before.Name) && (ignoresCase || t.Name.Table == before.Name.Table)
	})
}
