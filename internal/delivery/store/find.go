package store

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
)

// ErrNoFile is in the error for a place that is there, and has no file that matches.
var ErrNoFile = glob.ErrNoMatch

// Find returns the files that a location stands for, in order. It may be a file, a folder or a glob. To match nothing is an error.
func (s *Stores) Find(ctx context.Context, location string) ([]Entry, error) {
	isGlob := glob.IsPattern(splitLocation(location).path)
	e, err := Entry{}, fs.ErrNotExist
	if !isGlob || !IsRemote(location) { // a local name may have a bracket in it
		e, err = s.Stat(ctx, location)
	}
	var found []Entry
	switch {
	case err == nil:
		return []Entry{e}, nil
	case errors.Is(err, errFolder):
		found, err = s.list(ctx, location, "**")
	case isGlob:
		folder, pattern := splitGlob(location)
		found, err = s.list(ctx, folder, pattern)
	case errors.Is(err, fs.ErrNotExist):
		return s.findMissing(ctx, location, err)
	}
	if err == nil && found == nil {
		err = problem.At(location, "%w file", ErrNoFile).Try("check the path; those in a policy are relative to the policy file")
	}
	return found, err
}

// findMissing tells a file that has yet to arrive from a place that is wrong. In a bucket, the name may be a folder's.
func (s *Stores) findMissing(ctx context.Context, location string, missing error) ([]Entry, error) {
	found, err := s.list(ctx, location, "**")
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := s.Stat(ctx, Folder(location)); !errors.Is(err, errFolder) {
			return nil, missing
		}
	} else if err != nil || found != nil {
		return found, err
	}
	return nil, notArrived{missing}
}

type notArrived struct{ error }

func (e notArrived) Unwrap() []error { return []error{e.error, ErrNoFile} }

func (s *Stores) list(ctx context.Context, folder, pattern string) (found []Entry, err error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, problem.At(Join(folder, pattern), "%w", doublestar.ErrBadPattern).
			Try("close each [ and {, or put a backslash before it")
	}
	err = s.do(ctx, folder, func(c *call) error {
		return c.list(c.ctx, c.path, pattern, c.heard, func(name string, e Entry) {
			if !glob.Hides(pattern, name) {
				e.Location = strings.TrimPrefix(strings.TrimSuffix(folder, "/")+"/"+name, "./")
				found = append(found, e)
			}
		})
	})
	if err != nil {
		return nil, err
	}
	glob.Sort(found, func(e Entry) string { return e.Location })
	return found, nil
}

// splitGlob parts the folder that has no wildcard from the rest.
func splitGlob(location string) (folder, pattern string) {
	a := splitLocation(location)
	folder, pattern = doublestar.SplitPattern(a.path)
	return a.root() + folder, pattern
}

// Below returns a file's name below the fixed part of a location, if the location stands for it.
func Below(location, file string) (name string, matches bool) {
	location, file = strings.TrimSuffix(Absolute(location), "/"), Absolute(file)
	if file == location {
		return path.Base(file), true
	}
	if name, isWithin := strings.CutPrefix(file, location+"/"); isWithin {
		return name, true
	}
	folder, pattern := splitGlob(location)
	name, isWithin := strings.CutPrefix(file, strings.TrimSuffix(folder, "/")+"/")
	return name, isWithin && doublestar.MatchUnvalidated(pattern, name)
}
