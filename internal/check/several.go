package check

import (
	"context"
	"slices"

	"github.com/feedgate/feedgate/internal/gate"
)

// A series is the appends, or the new files, of one run so far. Each is checked, recorded and committed on its own.
type series struct {
	job
	verdicts []*gate.FeedVerdict
	err      error // the first
}

// appendEach goes on past a feed that is held or fails, since only those that come after it need wait.
func appendEach(ctx context.Context, j job, feeds []string) (*gate.Verdict, error) {
	s := series{job: j}
	for _, feed := range feeds {
		s.feeds = []string{feed}
		var loaded bool
		if s.Held {
			loaded = s.appendKept(ctx, feed)
		} else {
			loaded = s.add(s.run(ctx))
		}
		switch {
		case !loaded:
			s.stopped = append(s.stopped, feed)
		case s.DryRun:
			s.earlier = append(s.earlier, feed)
		}
		if ctx.Err() != nil && !loaded {
			break
		}
	}
	if s.verdicts == nil {
		return nil, s.err
	}
	return gate.NewVerdict(slices.Clip(s.verdicts), j.terms()), s.err
}

// add takes in how one of them ended, and reports whether its load went on.
func (s *series) add(v *gate.Verdict, err error) bool {
	if v != nil {
		s.verdicts = append(s.verdicts, v.Feeds...)
	}
	switch {
	case err == nil:
		return v.ExitCode() == gate.ExitGo
	case s.err == nil:
		s.err = err
	default:
		s.Warn(err)
	}
	return false
}
