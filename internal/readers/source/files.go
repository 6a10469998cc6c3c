package source

import (
	"github.com/feedgate/feedgate/internal/glob"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
)

// Files returns the files that the paths under a key of [lineage] stand for, each once. See [glob.Find] for the endings.
func (o Options) Files(key string, patterns []string, endings ...string) ([]glob.File, error) {
	var all []glob.File
	for _, pattern := range patterns {
		files, err := o.match(pattern, endings)
		if err != nil {
			return nil, problem.At(o.Place(key), "%w", err)
		}
		all = append(all, files...)
	}
	return glob.Distinct(all), nil
}

func (o Options) match(pattern string, endings []string) ([]glob.File, error) {
	pattern, err := secret.Expand(pattern)
	if err != nil {
		return nil, err
	}
	return glob.Find(o.Dir, pattern, endings...)
}
