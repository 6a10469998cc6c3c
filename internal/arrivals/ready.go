package arrivals

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/words"
)

// ready returns the files that have arrived whole, or for the newest only the first of them. It says what each other lacks.
func (p Place) ready(ctx context.Context, files []File, now time.Time) (whole []File, waits []string, err error) {
	for _, f := range files {
		wait, err := p.waitFor(ctx, f, now)
		switch {
		case err != nil:
			return nil, nil, err
		case wait != "":
			waits = append(waits, wait)
		case p.Take == "newest":
			return []File{f}, waits, nil
		default:
			whole = append(whole, f)
		}
	}
	return whole, waits, nil
}

// waitFor says why a file is not there yet, if it is not.
func (p Place) waitFor(ctx context.Context, f File, now time.Time) (string, error) {
	settle := p.Settle.Or(0)
	switch {
	case f.isHeld():
		return "", nil
	case settle > 0 && now.Sub(f.Changed) < settle:
		return fmt.Sprintf("%s has changed within the last %s", f.Name, settle), nil
	case p.Marker == "":
		return "", nil
	}
	base := path.Base(f.Home)
	marker := strings.NewReplacer("{file}", base, "{stem}", strings.TrimSuffix(base, path.Ext(base))).Replace(p.Marker)
	_, err := p.stores.Stat(ctx, store.Join(store.Folder(f.Home), marker))
	if errors.Is(err, fs.ErrNotExist) {
		return f.Name + " lacks its marker " + marker, nil
	}
	return "", err
}

// isMarker reports whether a name is that of some file's marker.
func (p Place) isMarker(name string) bool {
	pattern := strings.NewReplacer("{file}", "?*", "{stem}", "?*").Replace(path.Base(p.Marker))
	matches, _ := path.Match(pattern, name)
	return p.Marker != "" && pattern != "?*" && matches
}

func waitingNotes(waits []string) []string {
	if waits == nil {
		return nil
	}
	return []string{"Not there yet: " + words.List(waits, 3) + "."}
}

// isUnfinished reports whether a name is one that senders give a file until they have written it, and the source does not ask for.
func (p Place) isUnfinished(name string) bool {
	ending := path.Ext(name)
	return slices.Contains([]string{".filepart", ".part", ".partial", ".crdownload", ".tmp"}, ending) && path.Ext(p.location) != ending
}
