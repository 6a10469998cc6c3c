package cells

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/manifests"
)

// A readPath is a step along the paths that reports follow into a column.
type readPath struct {
	below     map[string]*readPath
	cast      *regexp.Regexp // matches the values that pass their casts; nil if there is none
	noStrings bool
}

func readPaths(fields []rows.Field, column string) (root *readPath) {
	for _, f := range fields {
		if f.Column != column {
			continue
		}
		root = cmp.Or(root, &readPath{})
		at := root
		for _, step := range f.Path {
			if at.below == nil {
				at.below = map[string]*readPath{}
			}
			at.below[step] = cmp.Or(at.below[step], &readPath{})
			at = at.below[step]
		}
		if f.Cast.Pattern != "" {
			at.cast, at.noStrings = regexp.MustCompile("^("+f.Cast.Pattern+")$"), f.Cast.NoStrings
		}
	}
	return root
}

func (r *readPath) next(step string) *readPath {
	if r == nil {
		return nil
	}
	return r.below[step]
}

func (r *readPath) refuses(value []byte, kind Kind) bool {
	return r != nil && r.cast != nil && (kind == String && r.noStrings || !r.cast.Match(value))
}

// countFields answers the request for each path.
func (c *Counter) countFields() []rows.FieldCount {
	counts := make([]rows.FieldCount, len(c.options.Request.Fields))
	for n, f := range c.options.Request.Fields {
		i := slices.IndexFunc(c.plans, func(p *Plan) bool { return p.Name == f.Column })
		switch {
		case i < 0 || c.plans[i].read == nil:
			counts[n].Unseen = true
		case c.total.columns[i].fields != nil:
			if at := c.total.columns[i].fields.find(f.Path); at != nil {
				counts[n] = rows.FieldCount{Present: at.count, Misfits: c.export(at.misfits)}
			}
		}
	}
	return counts
}

func (s *fieldStats) find(path manifests.Path) *fieldStats {
	for _, step := range path {
		if s = s.below[step]; s == nil {
			return nil
		}
	}
	return s
}
