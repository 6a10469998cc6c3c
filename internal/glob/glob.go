// Package glob finds the files that a path in the policy or on the command line stands for. Start with [Find].
package glob

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/feedgate/feedgate/internal/problem"
)

// A File is a file that a path in the policy or on the command line matched.
type File struct {
	Name string // as it is shown: relative to the policy, with forward slashes
	Path string
}

// Find returns the files that a file's name, a folder or a glob stands for, in order.
// In a folder it takes those, at any depth, that have one of the endings; with no endings, all.
func Find(dir, pattern string, endings ...string) ([]File, error) {
	base, rest := filepath.ToSlash(pattern), "**"
	onDisk := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(dir, name)
	}
	info, err := os.Stat(onDisk(base))
	switch {
	case err == nil && !info.IsDir():
		return []File{{path.Clean(base), onDisk(base)}}, nil
	case err != nil && !IsPattern(base):
		return nil, problem.File(onDisk(base), err)
	case err != nil:
		base, rest = doublestar.SplitPattern(base)
		endings = nil
	}
	names, err := doublestar.Glob(os.DirFS(onDisk(base)), rest, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, problem.File(onDisk(pattern), err)
	}
	Sort(names, func(name string) string { return name })
	var files []File
	for _, name := range names {
		if !Hides(rest, name) && (endings == nil || slices.Contains(endings, strings.ToLower(path.Ext(name)))) {
			files = append(files, File{path.Join(base, name), onDisk(path.Join(base, name))})
		}
	}
	if len(files) == 0 {
		return nil, problem.At(onDisk(pattern), "%w %s", ErrNoMatch, strings.TrimSpace(strings.Join(endings, " or ")+" file")).
			Try("check the path; those in a policy are relative to the policy file")
	}
	return files, nil
}

// Distinct leaves out, in place, the files that an earlier path has matched too.
func Distinct(files []File) []File {
	seen := make(map[string]bool, len(files))
	return slices.DeleteFunc(files, func(f File) (repeats bool) {
		repeats, seen[f.Path] = seen[f.Path], true
		return repeats
	})
}

// ErrNoMatch is in the error for a folder or a glob that has no file.
var ErrNoMatch = errors.New("matches no")

// IsPattern reports whether a path has a wildcard.
func IsPattern(path string) bool { return strings.ContainsAny(path, "*?[{") }

// Hides reports whether a name that a pattern matches is of a hidden file, which the pattern did not ask for.
func Hides(pattern, name string) bool {
	return strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") || strings.Contains(name, "/.")
}

// Sort puts things in the order of their names, with numbers compared as numbers.
func Sort[T any](all []T, name func(T) string) {
	order := make(map[string]string, len(all))
	for _, each := range all {
		order[name(each)] = numberOrder(name(each)) + name(each)
	}
	slices.SortStableFunc(all, func(a, b T) int { return strings.Compare(order[name(a)], order[name(b)]) })
}

// numberOrder makes V2 sort before V10, as migrations need.
func numberOrder(name string) string {
	var b []byte
	for i := 0; i < len(name); i++ {
		if n := len(name[i:]) - len(strings.TrimLeft(name[i:], "0123456789")); n > 0 {
			digits := strings.TrimLeft(name[i:i+n], "0")
			b = append(append(b, '0', byte(len(digits))), digits...)
			i += n - 1
		} else {
			b = append(b, name[i])
		}
	}
	return string(b) + "\x00"
}
