package store

import (
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"strings"
	"time"

	"cloud.google.com/go/storage"
	"github.com/bmatcuk/doublestar/v4"
	"gocloud.dev/blob"
	"gocloud.dev/blob/azureblob"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
	"gocloud.dev/gcp"

	"github.com/feedgate/feedgate/internal/problem"
)

// A bucket is one of S3, GCS or Azure.
type bucket struct{ *blob.Bucket }

func connectS3(ctx context.Context, a address) (backend, error) {
	options := url.Values{}
	if cmp.Or(a.options.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")) != "" {
		// Servers other than Amazon's seldom have a host for each bucket, or regions, or its newer checksums.
		options.Set("use_path_style", "true")
		options.Set("region", cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1"))
		options.Set("request_checksum_calculation", "when_required")
	}
	options.Set("response_checksum_validation", "when_required") // or the SDK logs each object that has none
	maps.Copy(options, a.options)
	a.options = options
	return openBucket(ctx, &s3blob.URLOpener{}, a)
}

// connectGCS finds the credentials itself, as gocloud would print its failure to, and go on without.
func connectGCS(ctx context.Context, a address) (backend, error) {
	client := gcp.NewAnonymousHTTPClient(gcp.DefaultTransport())
	if os.Getenv("STORAGE_EMULATOR_HOST") == "" && a.options.Get("anonymous") != "true" {
		credentials, err := gcp.DefaultCredentials(context.WithoutCancel(ctx))
		if err == nil {
			client, err = gcp.NewHTTPClient(gcp.DefaultTransport(), credentials.TokenSource)
		}
		if err != nil {
			return nil, err
		}
	}
	return openBucket(ctx, &gcsblob.URLOpener{Client: client}, a)
}

func connectAzure(ctx context.Context, a address) (backend, error) {
	opener := &azureblob.URLOpener{MakeClient: azureblob.NewDefaultClient, ServiceURLOptions: *azureblob.NewDefaultServiceURLOptions()}
	return openBucket(ctx, opener, a)
}

func openBucket(ctx context.Context, opener blob.BucketURLOpener, a address) (backend, error) {
	if a.user != "" {
		return nil, problem.New("a bucket's URL takes no user or password").Try("give the credentials in the environment")
	}
	opened, err := opener.OpenBucketURL(context.WithoutCancel(ctx), &url.URL{Scheme: a.scheme, Host: a.host, RawQuery: a.options.Encode()})
	return bucket{opened}, err
}

func keyOf(path string) string { return strings.TrimPrefix(path, "/") }

// sorted gives an error the meaning that it has for files.
func sorted(err error) error {
	switch gcerrors.Code(err) {
	case gcerrors.NotFound:
		return fs.ErrNotExist
	case gcerrors.FailedPrecondition, gcerrors.AlreadyExists:
		return fs.ErrExist
	}
	return err
}

func entryOf(size int64, changed time.Time, md5 []byte) Entry {
	if md5 == nil {
		return bySizeAndTime(size, changed)
	}
	return Entry{Size: size, Changed: changed, Version: hex.EncodeToString(md5)}
}

func (b bucket) stat(ctx context.Context, path string) (Entry, error) {
	if strings.HasSuffix(path, "/") {
		return Entry{}, errFolder
	}
	found, err := b.Attributes(ctx, keyOf(path))
	if err != nil {
		return Entry{}, sorted(err)
	}
	return entryOf(found.Size, found.ModTime, found.MD5), nil
}

// list leaves a missing bucket as the store words it, since that is no missing file.
func (b bucket) list(ctx context.Context, folder, pattern string, heard func(), found func(string, Entry)) error {
	folder = keyOf(strings.TrimSuffix(folder, "/") + "/")
	options := &blob.ListOptions{Prefix: folder + pattern[:strings.IndexAny(pattern+"*", `*?[{\`)]}
	if !strings.Contains(pattern, "/") && !strings.Contains(pattern, "**") {
		options.Delimiter = "/"
	}
	for objects := b.List(options); ; heard() {
		o, err := objects.Next(ctx)
		if err == io.EOF { //nolint:errorlint // one that is wrapped is a connection's, and no end of the list
			return nil
		}
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(o.Key, folder)
		if !o.IsDir && !strings.HasSuffix(o.Key, "/") && doublestar.MatchUnvalidated(pattern, name) {
			found(name, entryOf(o.Size, o.ModTime, o.MD5))
		}
	}
}

func (b bucket) open(ctx context.Context, path string) (source, error) {
	return &object{ctx: ctx, bucket: b, key: keyOf(path)}, nil
}

func (b bucket) create(ctx context.Context, path string, contents io.Reader, _ Entry) error {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	w, err := b.NewWriter(ctx, keyOf(path), &blob.WriterOptions{IfNotExist: true})
	if err != nil {
		return err
	}
	if _, err := io.Copy(struct{ io.Writer }{w}, contents); err != nil {
		abandon() // or closing would keep the part that was written
		_ = w.Close()
		return err
	}
	return sorted(w.Close())
}

func (b bucket) remove(ctx context.Context, path string) error {
	return sorted(b.Delete(ctx, keyOf(path)))
}

// An object is asked for only when it is read.
type object struct {
	ctx    context.Context
	bucket bucket
	key    string
	stream *blob.Reader
}

// asStored keeps GCS from unpacking an object whose encoding is gzip, which would then not have the size that is listed.
var asStored = &blob.ReaderOptions{BeforeRead: func(as func(any) bool) error {
	var handle **storage.ObjectHandle
	if as(&handle) {
		*handle = (*handle).ReadCompressed(true)
	}
	return nil
}}

func (o *object) Read(p []byte) (n int, err error) {
	if o.stream == nil {
		if o.stream, err = o.bucket.NewReader(o.ctx, o.key, asStored); err != nil {
			return 0, sorted(err)
		}
	}
	return o.stream.Read(p)
}

func (o *object) ReadAt(p []byte, offset int64) (int, error) {
	part, err := o.bucket.NewRangeReader(o.ctx, o.key, offset, int64(len(p)), asStored)
	if err != nil {
		return 0, sorted(err)
	}
	defer part.Close()
	n, err := io.ReadFull(part, p)
	if err != nil && offset+int64(n) == part.Size() {
		err = io.EOF
	}
	return n, err
}

func (o *object) Close() error {
	if o.stream == nil {
		return nil
	}
	return o.stream.Close()
}
