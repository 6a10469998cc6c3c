package lineage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// A document is a source, divided into the statements that may read.
type document struct {
	*Source
	dialect manifests.Dialect
	jobs    []*job
	makers  []*job    // the statements that make its routines and triggers
	sameSQL *document // another with this text in another setting
}

func (doc *document) split(c Catalog) {
	doc.dialect = dialect.OrDefault(cmp.Or(doc.Dialect, c.Dialect))
	if err := dialect.Check(doc.dialect); err != nil {
		unreadable := *doc.Source // the caller's stays as it is
		unreadable.Unreadable = err.Error()
		doc.Source = &unreadable
	}
	entries := doc.SearchPath
	if len(entries) == 0 {
		entries = c.SearchPath
	}
	path := parsePath(entries, doc.dialect)
	defer func() {
		if fault := recover(); fault != nil { // one odd file must not stop the gate
			whole := script.Step{Statement: script.Whole(doc.SQL, dialect.Of(doc.dialect)), Unreadable: fmt.Sprint(faultPrefix, fault)}
			doc.jobs = append(doc.jobs, &job{Step: whole, doc: doc, path: path})
		}
	}()
	readings := script.Readings(doc.SQL, dialect.Of(doc.dialect))
	for _, reading := range readings {
		d := divider{doc: doc, path: path}
		d.add(reading.Steps(), nil)
		if d.last != nil && doc.Builds != (manifests.Name{}) {
			d.last.target = doc.Builds
		}
	}
	if len(readings) > 1 {
		doc.dropRepeats()
	}
}

// dropRepeats keeps one of each statement that several readings have alike.
func (doc *document) dropRepeats() {
	type key struct {
		script.Place
		text, target string
	}
	seen := map[key]bool{}
	doc.jobs = slices.DeleteFunc(doc.jobs, func(j *job) bool {
		k := key{j.Place, j.Text, j.target.String()}
		isRepeat := seen[k] && j.Unit == nil && j.parent == nil && j.Quoted == nil
		seen[k] = true
		return isRepeat
	})
}

// A divider makes jobs of the steps of one reading.
type divider struct {
	doc          *document
	path         [][]string
	unitPaths    map[*script.Unit][][]string // where a routine sets its own
	title, owner string
	last         *job // the last statement, if that is a job
}

func (d *divider) add(steps []script.Step, parent *job) {
	for _, step := range steps {
		if step.Depth <= 1 && strings.Contains(step.Lead, ":") {
			d.title, d.owner = cmp.Or(label(step.Lead, "name"), d.title), cmp.Or(label(step.Lead, "owner"), d.owner)
		}
		j := &job{Step: step, doc: d.doc, parent: parent, path: d.path, title: d.title, owner: d.owner}
		if path, ok := d.unitPaths[step.Unit]; ok {
			j.path = path
		}
		j.target = targetName(step.Target, j.path)
		j.Unreadable = cmp.Or(d.doc.Unreadable, step.Unreadable)
		isJob := d.file(j)
		if step.Depth == 0 {
			d.last = nil
		}
		if isJob {
			d.keep(j)
		}
		d.add(step.Quoted, j)
	}
}

// file notes what a statement sets or makes, and reports whether it may also read.
func (d *divider) file(j *job) bool {
	for _, c := range j.Copies() {
		copied := *j
		copied.target, copied.copyOf = targetName(c.To, j.path), c.From
		d.doc.jobs = append(d.doc.jobs, &copied)
	}
	switch j.Class {
	case script.Inert, script.Alter:
		return false
	case script.Setting:
		d.setPath(j)
		return false
	case script.Routine, script.Attached, script.Block:
		if j.Unit != nil && j.Unit.Name != nil && j.Class != script.Block {
			d.doc.makers = append(d.doc.makers, j)
		}
		return j.Unreadable != "" // else its steps follow
	}
	return true
}

func (d *divider) keep(j *job) {
	d.doc.jobs = append(d.doc.jobs, j)
	if j.Depth == 0 {
		d.last = j
	}
	if j.parent != nil {
		j.parent.quoted = append(j.parent.quoted, j)
	}
}

func (d *divider) setPath(j *job) {
	path := j.SearchPath(j.path)
	if j.Unit == nil || j.Unit.Name == nil {
		d.path = path
		return
	}
	if d.unitPaths == nil {
		d.unitPaths = map[*script.Unit][][]string{}
	}
	d.unitPaths[j.Unit] = path
}

// targetName completes the name of what a statement makes. A part that a template hides is left unknown.
func targetName(parts []string, path [][]string) manifests.Name {
	if !slices.ContainsFunc(parts, scan.IsWild) {
		return qualify(parts, path)
	}
	last := parts[len(parts)-1:]
	if strings.Trim(last[0], scan.Wild) == "" {
		return manifests.Name{}
	}
	return manifests.NameOf(shown(last))
}

// label reads "-- key: value" from the comments before a statement.
func label(comments, key string) string {
	for line := range strings.Lines(comments) {
		k, value, found := strings.Cut(strings.TrimLeft(line, "-/*# \t"), ":")
		if found && strings.EqualFold(strings.TrimSpace(k), key) {
			return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(value), "*/"))
		}
	}
	return ""
}

func parsePath(entries []string, d manifests.Dialect) [][]string {
	var path [][]string
	for _, entry := range entries {
		if name, err := manifests.ParseName(entry, d); err == nil {
			path = append(path, name.Parts())
		} else {
			path = append(path, []string{entry})
		}
	}
	schema := dialect.Of(d).DefaultSchema
	if path == nil && schema != "" {
		return [][]string{{schema}}
	}
	return path
}

// qualify completes a name from the first schema on the path.
func qualify(parts []string, path [][]string) manifests.Name {
	return manifests.NameOf(script.Qualify(parts, path)...)
}
