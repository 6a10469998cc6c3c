// Package storetest gives a test an empty folder in each kind of store that can be run on loopback.
package storetest

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/testbed"
)

// A Folder lasts as long as its test.
type Folder struct {
	Root    string
	Options string // that its URLs end in
	Stores  *store.Stores

	t testing.TB
}

// Kinds opens a folder in each.
var Kinds = map[string]func(testing.TB) Folder{
	"folder":    func(t testing.TB) Folder { return newFolder(t, t.TempDir(), "") },
	"gofakes3":  func(t testing.TB) Folder { return FakeS3(t, func(h http.Handler) http.Handler { return h }) },
	"seaweedfs": func(t testing.TB) Folder { return newBucket(t, testbed.SeaweedFS(t)) },
	"openssh":   func(t testing.TB) Folder { return newFolder(t, testbed.OpenSSH(t), "") },
}

// Each runs a test in each kind, side by side.
func Each(t *testing.T, test func(*testing.T, Folder)) {
	t.Parallel()
	for name, open := range Kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

// FakeS3 serves a bucket from this process, through a handler that may watch or spoil it.
func FakeS3(t testing.TB, through func(http.Handler) http.Handler) Folder {
	testbed.UseTestCredentials()
	server := httptest.NewServer(through(gofakes3.New(s3mem.New()).Server()))
	t.Cleanup(server.Close)
	return newBucket(t, server.URL)
}

func newBucket(t testing.TB, endpoint string) Folder {
	keys := credentials.NewStaticCredentialsProvider(os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"), "")
	client := s3.New(s3.Options{BaseEndpoint: &endpoint, Region: "us-east-1", Credentials: keys, UsePathStyle: true, RetryMaxAttempts: 8})
	name := testbed.UniqueName()
	_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String(name)})
	testbed.Check(t, err)
	return newFolder(t, "s3://"+name, "?endpoint="+endpoint)
}

func newFolder(t testing.TB, root, options string) Folder {
	f := Folder{Root: root, Options: options, Stores: &store.Stores{}, t: t}
	t.Cleanup(f.Stores.Close)
	_, err := f.Stores.Resolve("", f.URL(""))
	testbed.Check(t, err)
	return f
}

// At is the location of a name.
func (f Folder) At(name string) string { return f.Root + "/" + name }

// URL is that as a policy would have it.
func (f Folder) URL(name string) string { return f.At(name) + f.Options }

// Put writes a file, in place of any other.
func (f Folder) Put(name, contents string) {
	f.t.Helper()
	testbed.Check(f.t, f.Stores.Remove(f.t.Context(), f.At(name)))
	testbed.Check(f.t, f.Stores.Create(f.t.Context(), f.At(name), strings.NewReader(contents), store.Entry{Changed: time.Now()}))
}

// Get reads a file.
func (f Folder) Get(name string) string {
	f.t.Helper()
	var contents strings.Builder
	testbed.Check(f.t, f.Stores.CopyTo(f.t.Context(), &contents, f.At(name)))
	return contents.String()
}

// Names lists what a pattern matches.
func (f Folder) Names(pattern string) (names []string) {
	f.t.Helper()
	found, err := f.Stores.Find(f.t.Context(), f.At(pattern))
	if !errors.Is(err, store.ErrNoFile) {
		testbed.Check(f.t, err)
	}
	for _, e := range found {
		names = append(names, strings.TrimPrefix(e.Location, f.At("")))
	}
	return names
}
