// Package api asks a BI server for JSON, and tries again where that may help. Start with [New].
// Its errors never hold a token, a password or the server's own words.
package api

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
)

// A Client talks to one server.
type Client struct {
	Name     string
	Settings config.Server

	base      *url.URL
	authorize func(http.Header) // a closure cannot be printed
}

// New connects to nothing yet.
func New(name string, s config.Server) (*Client, error) {
	address, err := s.URL.Reveal()
	if err != nil {
		return nil, problem.At("server "+name, "%w", err)
	}
	base, err := url.Parse(strings.TrimSpace(address))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, problem.At("server "+name, "its url cannot be read").Try("write one such as https://bi.example.com")
	}
	base.RawQuery, base.Fragment = "", ""
	return &Client{Name: name, Settings: s, base: base, authorize: func(http.Header) {}}, nil
}

// Send has every later request carry a header.
func (c *Client) Send(header, value string) {
	c.authorize = func(h http.Header) { h.Set(header, value) }
}

// SendToken is [Client.Send] for the policy's token.
func (c *Client) SendToken(header, prefix string) error {
	token, err := c.Settings.Token.Reveal()
	if err != nil {
		return problem.At("server "+c.Name, "%w", err)
	}
	if token = strings.TrimSpace(token); token != "" {
		c.Send(header, prefix+token)
	}
	return nil
}

// Link returns the address of a page, for people.
func (c *Client) Link(path string) string {
	base := *c.base
	base.User = nil
	return strings.TrimSuffix(base.String(), "/") + path
}

// Get asks for a path, which may have a query.
func (c *Client) Get(ctx context.Context, path string) (*artefact.Node, error) {
	return c.do(ctx, http.MethodGet, path, nil)
}

// Post sends JSON.
func (c *Client) Post(ctx context.Context, path string, body []byte) (*artefact.Node, error) {
	return c.do(ctx, http.MethodPost, path, body)
}

// A StatusError is an answer that is no success.
type StatusError struct {
	Code  int
	after time.Duration
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("it answered %d %s", e.Code, http.StatusText(e.Code))
}

// HasStatus reports whether an error is that answer.
func HasStatus(err error, code int) bool {
	status, is := errors.AsType[*StatusError](err)
	return is && status.Code == code
}

const (
	attempts    = 4
	firstPause  = 250 * time.Millisecond
	longestWait = time.Minute // for an answer, and before another attempt
)

func (c *Client) do(ctx context.Context, method, path string, body []byte) (*artefact.Node, error) {
	place := "server " + c.Name + ", " + strings.Split(path, "?")[0]
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 2*pause {
		data, err := c.once(ctx, method, path, body)
		if err == nil {
			return decode(place, data)
		}
		status, _ := errors.AsType[*StatusError](err)
		status = cmp.Or(status, &StatusError{Code: http.StatusBadGateway})
		if status.Code < http.StatusInternalServerError && status.Code != http.StatusTooManyRequests {
			return nil, problem.At(place, "%w", err).Try("check the url, and that the token is valid and may read every dashboard")
		}
		if attempt == attempts || ctx.Err() != nil {
			return nil, problem.At(place, "%w", err).Try("check that the server is up, and refresh again")
		}
		select {
		case <-time.After(min(max(pause, status.after), longestWait)):
		case <-ctx.Done():
		}
	}
}

func decode(place string, data []byte) (*artefact.Node, error) {
	n, err := artefact.Parse(string(data))
	if err != nil || !n.IsMap() && !n.IsList() || !strings.ContainsAny(string(bytes.TrimSpace(data)[:1]), "[{") {
		return nil, problem.At(place, "the answer is not JSON").Try("check the url, and that no sign-in page stands before the server")
	}
	return n, nil
}

// client follows no redirect, which could take the token to another host.
var client = http.Client{
	Timeout:       longestWait,
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (c *Client) once(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.base.String(), "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	c.authorize(request.Header)
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusCreated {
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		return nil, &StatusError{response.StatusCode, time.Duration(seconds) * time.Second}
	}
	return artefact.ReadAll(response.Body)
}

// A Page is part of a list. Total is the length of the whole, if the server says.
type Page struct {
	Items []*artefact.Node
	Total *artefact.Node
}

// All asks for page after page, from 0, until one has nothing new. A server may give fewer than it was asked for, or ignore the paging.
func (c *Client) All(id func(*artefact.Node) string, get func(page, have int) (Page, error)) (all []*artefact.Node, err error) {
	seen := map[string]bool{}
	for number := 0; ; number++ {
		had := len(all)
		page, err := get(number, had)
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			if !seen[id(item)] {
				seen[id(item)] = true
				all = append(all, item)
			}
		}
		total, unknown := strconv.Atoi(page.Total.Text())
		switch {
		case len(all) == had && unknown == nil && had < total:
			return nil, problem.At("server "+c.Name, "a list ended after %d of its %d items", had, total).Try("refresh again")
		case len(all) == had, unknown == nil && len(all) >= total:
			return all, nil
		}
	}
}

// Unlike is the error for an answer that lacks what that type of server gives.
func (c *Client) Unlike(path string) error {
	return problem.At("server "+c.Name+", "+path, "the answer is not one that %s gives", c.Settings.Type).Try("check the url and the type")
}
