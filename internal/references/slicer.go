package references

import "time"

const (
	firstSlice    = 24 * time.Hour
	longestSlice  = 32 * firstSlice
	shortestSlice = 10 * time.Minute
)

// A slicer finds how much of a history can be read at once. Its zero value is ready.
type slicer struct {
	current time.Duration
	wary    int // the successes still needed before a longer slice is tried, since each failure costs a timeout
}

func (s *slicer) length() time.Duration {
	if s.current == 0 {
		return firstSlice
	}
	return s.current
}

func (s *slicer) succeeded() {
	if s.wary--; s.wary < 0 {
		s.current = min(2*s.length(), longestSlice)
	}
}

// shorten reports whether there is a shorter slice to try.
func (s *slicer) shorten() bool {
	if s.length() <= shortestSlice {
		return false
	}
	s.current, s.wary = max(s.length()/4, shortestSlice), 3
	return true
}
