package alerts

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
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

// A service is one kind of destination.
type service interface {
	send(ctx context.Context, client *http.Client, a Alert) (receipt string, err error)
}

// An httpNotifier is a service, and the client that reaches it.
type httpNotifier struct {
	service service
	client  *http.Client
}

func newNotifier(s service) Notifier { return httpNotifier{s, strict(http.Client{})} }

func (n httpNotifier) Notify(ctx context.Context, a Alert) (string, error) {
	return n.service.send(ctx, n.client, a)
}

// WithClient returns a notifier like n that sends through a copy of client, which follows no redirects.
// It returns n itself if client is nil, or if n was not made by this package.
func WithClient(n Notifier, client *http.Client) Notifier {
	own, ok := n.(httpNotifier)
	if !ok || client == nil {
		return n
	}
	own.client = strict(*client)
	return own
}

// strict makes a client refuse redirects, which would turn the POST into a GET and report success.
func strict(client http.Client) *http.Client {
	client.Timeout = cmp.Or(client.Timeout, 30*time.Second)
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	client.Transport = statusChecker{client.Transport}
	return &client
}

// A statusChecker turns every reply but a 2xx into an error with the reason, which slack-go would discard.
type statusChecker struct {
	next http.RoundTripper // nil means the default, as in an [http.Client]
}

type statusError struct {
	code  int
	body  string
	after time.Duration
}

func (e *statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", e.code, e.body))
}

func (c statusChecker) RoundTrip(request *http.Request) (*http.Response, error) {
	next := c.next
	if next == nil {
		next = http.DefaultTransport
	}
	reply, err := next.RoundTrip(request)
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
	r, err := http.NewRequest(http.MethodPost, url(), nil)
	if err != nil || r.URL.Host == "" || !strings.HasPrefix(r.URL.Scheme, "http") {
		return errBadURL
	}
	return nil
}

// A request is one call to a service.
type request struct {
	method  string
	url     hidden
	header  http.Header
	body    []byte
	secrets []hidden // besides the URL, which an error must not quote either
}

func (r request) do(ctx context.Context, client *http.Client) error {
	if err := checkURL(r.url); err != nil {
		return err
	}
	call, err := http.NewRequestWithContext(ctx, r.method, r.url(), bytes.NewReader(r.body))
	if err != nil {
		return errBadURL
	}
	maps.Copy(call.Header, r.header)
	call.Header.Set("Content-Type", "application/json")
	reply, err := client.Do(call)
	if err != nil {
		return classify(err, append(r.secrets, r.url)...)
	}
	_ = reply.Body.Close()
	return nil
}

// postJSON is all that most services need.
func postJSON(ctx context.Context, client *http.Client, url hidden, message any, secrets ...hidden) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return request{method: http.MethodPost, url: url, body: body, secrets: secrets}.do(ctx, client)
}
