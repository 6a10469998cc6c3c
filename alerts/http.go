package alerts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/words"
)

// hidden keeps a secret in a closure, where fmt cannot print it.
type hidden func() string

func hide(s string) hidden { return func() string { return s } }

// client refuses redirects, which would turn the POST into a GET and report success.
var client = &http.Client{
	Timeout:       30 * time.Second,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	Transport:     statusChecker{},
}

// A statusChecker turns every reply but a 2xx into an error with the reason, which slack-go would discard.
type statusChecker struct{}

type statusError struct {
	code  int
	body  string
	after time.Duration
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.code, e.body))
}

func (statusChecker) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || reply.StatusCode/100 == 2 {
		return reply, err
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 4096))
	return nil, &statusError{reply.StatusCode, strings.TrimSpace(string(body)), retryAfter(reply.Header)}
}

func retryAfter(h http.Header) time.Duration {
	if seconds, err := strconv.Atoi(h.Get("Retry-After")); err == nil {
		return time.Duration(max(seconds, 0)) * time.Second
	}
	if at, err := http.ParseTime(h.Get("Retry-After")); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

// classify makes a new error, free of the secrets, that says whether to try again.
func classify(err error, secrets ...hidden) error {
	if err == nil {
		return nil
	}
	var texts []string
	for _, s := range secrets {
		texts = append(texts, s())
	}
	status, answered := errors.AsType[*statusError](err)
	if answered {
		err = status // without the library's preamble
	}
	clean := errors.New(words.Cut(words.Plain(secret.Scrub(err, texts...)), 200))
	if errors.Is(err, context.DeadlineExceeded) {
		clean = errors.New("no answer in time")
	}
	switch {
	case !answered:
		return &RetryError{Err: clean}
	case status.code == http.StatusTooManyRequests, status.code == http.StatusRequestTimeout, status.code >= 500:
		return &RetryError{Err: clean, After: status.after}
	}
	return clean
}

var errBadURL = errors.New("the URL is not a valid http:// or https:// address")

func checkURL(url hidden) error {
	if r, err := http.NewRequest(http.MethodPost, url(), nil); err != nil || r.URL.Host == "" || !strings.HasPrefix(r.URL.Scheme, "http") {
		return errBadURL
	}
	return nil
}

func send(ctx context.Context, method string, url hidden, body []byte, header http.Header, secrets ...hidden) error {
	if err := checkURL(url); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, method, url(), bytes.NewReader(body))
	if err != nil {
		return errBadURL
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Content-Type", "application/json")
	reply, err := client.Do(request)
	if err != nil {
		return classify(err, append(secrets, url)...)
	}
	_ = reply.Body.Close()
	return nil
}
