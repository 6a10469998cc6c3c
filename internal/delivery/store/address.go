package store

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
)

// An address is a location in its parts.
type address struct {
	scheme, user, host string
	path               string        // which starts with a slash, in a URL
	password           func() string // a closure cannot be printed
	options            url.Values
}

var (
	schemePrefix = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+]+)://`)
	// A question mark is a wildcard, unless an option follows it.
	optionsSuffix = regexp.MustCompile(`\?\w+=`)
	// The user ends at the first colon, and the password at the last @ that a host follows.
	withPassword = regexp.MustCompile(`^([^:/\[]+):(.*)@([^@/]+(/.*)?)$`)
	portAndPath  = regexp.MustCompile(`^([^/:]*@)?[^:/@]+:\d+/`)
)

// IsRemote reports whether a location is a URL.
func IsRemote(location string) bool { return splitLocation(location).scheme != "" }

// splitLocation is for what [Stores.Resolve] has returned.
func splitLocation(location string) (a address) {
	scheme, rest, isURL := strings.Cut(location, "://")
	if _, known := kinds[scheme]; !known || !isURL {
		return address{path: location}
	}
	host, path, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(host, '@')
	return address{scheme: scheme, user: host[:max(at, 0)], host: host[at+1:], path: "/" + path}
}

// parseAddress reads a path or a URL as a person writes it. Its errors quote no password.
func parseAddress(written string) (a address, err error) {
	m := schemePrefix.FindStringSubmatch(written)
	if m == nil {
		return address{path: written}, nil
	}
	scheme, rest := strings.ToLower(m[1]), written[len(m[0]):]
	if _, known := kinds[scheme]; !known {
		return a, problem.New("%s:// is no kind of store that is read", scheme).Try("write s3://, gs://, azblob://, sftp:// or a path")
	}
	var password, query string
	if m := withPassword.FindStringSubmatch(rest); m != nil && !portAndPath.MatchString(rest) {
		rest, password = m[1]+"@"+m[3], m[2]
	}
	if at := optionsSuffix.FindStringIndex(rest); at != nil {
		rest, query = rest[:at[0]], rest[at[0]+1:]
	}
	a = splitLocation(scheme + "://" + rest)
	a.user = unescaped(a.user)
	if password != "" {
		a.password = func() string { return unescaped(password) }
	}
	if query != "" {
		a.options, err = url.ParseQuery(query)
	}
	if err != nil || a.host == "" || strings.ContainsAny(a.user, "/:") {
		return a, problem.New("a URL of %s:// cannot be read", scheme).
			Try("write s3://bucket/path?option=value or sftp://user@host:22/path, with signs in a password percent-encoded")
	}
	return a, nil
}

// unescaped leaves alone text that is not percent-encoded.
func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func (a address) root() string {
	switch {
	case a.scheme == "":
		return ""
	case a.user == "":
		return a.scheme + "://" + a.host
	}
	return a.scheme + "://" + a.user + "@" + a.host
}

// Join returns the location of a name below a folder.
func Join(folder, name string) string {
	a := splitLocation(folder)
	return a.root() + path.Join(a.path, name)
}

// Folder returns the location of the folder that a file is in.
func Folder(location string) string { return Join(location, "..") }

// Absolute returns a location that means the same in any working directory.
func Absolute(location string) string {
	if abs, err := filepath.Abs(location); err == nil && !IsRemote(location) {
		return abs
	}
	return location
}
