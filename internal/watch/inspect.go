package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/feedgate/feedgate/internal/gate"
	"github.com/feedgate/feedgate/internal/gate/observe"
	"github.com/feedgate/feedgate/internal/ledger"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/oncall"
	"github.com/feedgate/feedgate/internal/references"
	"github.com/feedgate/feedgate/internal/timing"
	"github.com/feedgate/feedgate/internal/workspace"
	"github.com/feedgate/feedgate/manifests"
)

// An inspector holds what the inspections of one command share. They see each connection's catalogue as of one time.
type inspector struct {
	workspace workspace.Workspace
	service   oncall.Service
	finder    *locate.Finder
	now       time.Time
}

// newInspector opens nothing yet. The caller closes its finder.
func newInspector(w workspace.Workspace, s oncall.Service, watches ...string) inspector {
	return inspector{workspace: w, service: s, finder: locate.ForWatches(w.Policy, w.Log, watches...), now: w.Now()}
}

// inspectSome inspects some tables of a watch, with a fresh catalogue.
func inspectSome(ctx context.Context, w workspace.Workspace, s oncall.Service, watch string, only ...manifests.Name) (*Inspection, error) {
	in := newInspector(w, s, watch)
	defer in.finder.Close()
	return in.inspect(ctx, watch, only)
}

// inspect looks at all the watch's tables or, if it has been inspected before, at only some.
// With an error, it returns as much as it had found.
func (in inspector) inspect(ctx context.Context, watch string, only []manifests.Name) (*Inspection, error) {
	defer timing.Stage(in.workspace.Log, "inspect", slog.String("watch", watch))()
	result, err := gate.Retry(3, in.finder, func() (*Inspection, error) { return in.inspectOnce(ctx, watch, only) })
	if errors.Is(err, gate.ErrOvertaken) {
		err = fmt.Errorf("other inspections %w", err)
	}
	return result, err
}

func (in inspector) inspectOnce(ctx context.Context, watch string, only []manifests.Name) (*Inspection, error) {
	s, err := in.open(ctx, watch, only)
	result := &Inspection{Watch: watch, First: s.first, Changed: []Changed{}, enforced: s.Enforce.On()}
	if err != nil {
		return result, err
	}
	if result.Notes, err = s.checkSchemas(); err != nil {
		return result, err
	}
	found := s.compareCatalogue()
	result.Tables = found.tables
	result.Notes = slices.Concat(result.Notes, found.notes, s.checkJoinKeys())
	slices.Sort(result.Notes)
	if err := s.compare(ctx, found.busy); err != nil {
		return result, err
	}
	lostGrants := s.setAsideHidden(&found)
	if err := s.observe(ctx, found.busy); err != nil {
		return result, err
	}
	committed, err := s.commit(ctx, found)
	result.Changed = append(result.Changed, committed.changed...)
	result.Waiting = committed.waiting
	if err != nil {
		return result, err
	}
	m := &masker{scope: s, tables: found.busy}
	result.Masks, err = m.mask(ctx)
	result.Notes = append(result.Notes, m.notes...)
	return result, cmp.Or(err, lostGrants)
}

// compare finds each table's changes.
func (s scope) compare(ctx context.Context, tables []*busyTable) error {
	err := s.service.Ledger.View(ctx, func(tx *ledger.Tx) error {
		for _, t := range tables {
			f, err := t.load(tx)
			if err != nil {
				return err
			}
			t.changes, t.earlier = t.compare(s.Watch), t.earlierDrops(f, s.now)
		}
		return nil
	})
	for i := 0; i < len(tables) && err == nil; i++ {
		err = s.findEmptied(ctx, tables[i])
	}
	if err != nil {
		return err
	}
	return s.askFates(ctx, tables)
}

// observe ties the tables' changes and earlier drops to their readers. If there are none, it reads no SQL.
func (s scope) observe(ctx context.Context, tables []*busyTable) (err error) {
	changed := slices.DeleteFunc(slices.Clone(tables), func(t *busyTable) bool { return len(t.changes)+len(t.earlier) == 0 })
	if len(changed) == 0 {
		return nil
	}
	observer := observe.Observer{Workspace: s.workspace, Finder: s.finder}
	if s.workspace.Policy.Lineage.HasSources() {
		if observer.References, err = references.Gather(ctx, s.workspace, s.finder, s.refreshed); err != nil {
			return err
		}
	}
	landed := make([]observe.Landed, len(changed))
	for i, t := range changed {
		landed[i] = t.landed()
	}
	for i, r := range observer.Changes(landed) {
		changed[i].usage, changed[i].seen = r.Usage, r.Seen
		changed[i].explainLosses()
	}
	return nil
}
