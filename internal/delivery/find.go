package delivery

import (
	"context"

	"github.com/feedgate/feedgate/internal/glob"
)

// Find returns the locations of the files that a feed's source stands for, in order. A relative one is taken from dir.
func Find(_ context.Context, dir, pattern string) ([]string, error) {
	files, err := glob.Find(dir, pattern)
	var locations []string
	for _, f := range files {
		locations = append(locations, f.Path)
	}
	return locations, err
}
