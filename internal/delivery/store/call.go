package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"time"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// A call is one request of a store, which is given up if the store is silent for too long.
type call struct {
	backend
	site           *site
	location, path string

	ctx      context.Context
	cancel   context.CancelCauseFunc
	silence  *time.Timer
	patience time.Duration
}

// ErrSilent is in the error for a store that has stopped answering.
var ErrSilent = errors.New("the store gave no answer")

func (s *Stores) begin(ctx context.Context, location string) (*call, error) {
	a := splitLocation(location)
	c := &call{site: s.siteOf(a), location: location, path: a.path, patience: cmp.Or(s.Patience, 30*time.Second)}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.silence = time.AfterFunc(c.patience, func() {
		if a.scheme != "" { // a pipe may take as long as it likes
			c.cancel(fmt.Errorf("%w in %s", ErrSilent, c.patience))
		}
	})
	if c.site.backend == nil {
		connected, err := kinds[a.scheme].connect(c.ctx, c.site.address)
		if err != nil {
			defer c.end()
			return nil, c.explain(notMissing{err})
		}
		c.site.backend = connected
	}
	c.backend = c.site.backend
	return c, nil
}

// notMissing keeps a missing key file or the like from being taken for a missing delivery.
type notMissing struct{ error }

func (c *call) heard() { c.silence.Reset(c.patience) }

func (c *call) end() {
	c.silence.Stop()
	if c.ctx.Err() != nil { // the connection may have been cut to end the wait
		c.site.disconnect()
	}
	c.cancel(nil)
}

func (s *Stores) do(ctx context.Context, location string, request func(*call) error) error {
	c, err := s.begin(ctx, location)
	if err != nil {
		return err
	}
	defer c.end()
	return c.explain(request(c))
}

// A URL's query may be a token.
var queryOfURL = regexp.MustCompile(`(https?://[^\s?"]*)\?[^\s"]*`)

// explain gives an error its place and its next step.
func (c *call) explain(err error) error {
	if own, isOwn := errors.AsType[notMissing](err); isOwn && problem.Hint(own.error) != "" {
		return problem.At(c.location, "%s", own.error).Try("%s", problem.Hint(own.error))
	}
	switch {
	case err == nil, problem.Hint(err) != "":
		return err
	case c.site.scheme == "":
		return problem.File(c.location, err)
	case c.ctx.Err() != nil:
		return problem.At(c.location, "%w", context.Cause(c.ctx)).Try("check that the store is up and can be reached, and run again")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return problem.At(c.location, "the store broke off part of the way through").Try("run again")
	}
	for _, known := range []error{fs.ErrNotExist, fs.ErrExist, errors.ErrUnsupported, errFolder} {
		if errors.Is(err, known) {
			return problem.At(c.location, "%w", known).Try("check the path")
		}
	}
	cause := queryOfURL.ReplaceAllString(words.OneLine(err.Error()), "$1")
	return problem.At(c.location, "%s", words.Cut(cause, 500)).Try("%s", kinds[c.site.scheme].hint)
}

// progress is a writer that only says that it was written to.
type progress func()

func (p progress) Write(data []byte) (int, error) {
	p()
	return len(data), nil
}
