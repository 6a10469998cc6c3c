package ledger

import (
	"database/sql"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A File is one delivery of a feed that takes each new file. It is known by its name and its contents.
type File struct {
	Name    string    `json:"name"` // below the fixed part of the feed's source
	Sum     string    `json:"sum"`
	Size    int64     `json:"size"`
	Version string    `json:"version,omitempty"` // in its store, which saves reading it again
	At      time.Time `json:"at"`
}

func fileKey(feed, name string) string {
	return "file " + strconv.Quote(feed) + " " + strconv.Quote(name)
}

// Files returns, for each of some names, the files that were loaded or discarded under it. They are never pruned.
func (t *Tx) Files(feed string, names []string) (map[string][]File, error) {
	all := map[string][]File{}
	for batch := range slices.Chunk(names, 500) {
		nameOf := map[string]string{}
		keys, places := make([]any, len(batch)), make([]string, len(batch))
		for i, name := range batch {
			nameOf[fileKey(feed, name)] = name
			keys[i], places[i] = fileKey(feed, name), "$"+strconv.Itoa(i+1)
		}
		err := t.each(func(r *sql.Rows) error {
			var key string
			var body []byte
			var files []File
			if err := r.Scan(&key, &body); err != nil {
				return err
			}
			err := json.Unmarshal(body, &files)
			all[nameOf[key]] = files
			return err
		}, `SELECT name, body FROM feedgate_meta WHERE name IN (`+strings.Join(places, ", ")+`)`, keys...)
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// RecordFile notes that a file is not to be loaded again.
func (t *Tx) RecordFile(feed string, file File) error {
	known, err := t.Files(feed, []string{file.Name})
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(known[file.Name], func(f File) bool { return f.Sum == file.Sum })
	return put(t, "feedgate_meta", fileKey(feed, file.Name), append(others, file))
}

// FinishFile records a file, and ends the feed's wait for it. The caller saves the feed.
func (t *Tx) FinishFile(f *Feed, file File) error {
	f.Started = nil
	if f.Stuck != nil && f.Stuck.Name == file.Name {
		f.Stuck = nil
	}
	return t.RecordFile(f.Name, file)
}

// DiscardFile ends what was found in a file that is given up, and returns the hold that this closed, if any.
func (f *Feed) DiscardFile(subject string, by Signature) *Hold {
	for _, r := range f.Where(func(r *Finding) bool { return r.Pending() && !r.IsRaised() }) {
		r.on(gone, by.At)
	}
	if f.updateHold(Discarded, &by, by.At) == nil {
		f.noteAbout(subject, Discarded, by)
		return nil
	}
	closed := &f.closedHolds[len(f.closedHolds)-1]
	closed.Subject = subject
	return closed
}
