package store_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"time"

	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/delivery/store/storetest"
	"github.com/feedgate/feedgate/internal/testbed"
)

func TestEveryStoreFindsReadsAndNeverOverwrites(t *testing.T) {
	storetest.Each(t, func(t *testing.T, f storetest.Folder) {
		for _, name := range []string{"in/n 10.csv", "in/n 9.csv", "in/.n 1.csv", "in/n.txt", "in/old/n 1.csv", "inner/n 2.csv"} {
			f.Put(name, "a,b\n"+name)
		}
		testbed.Want(t, f.Names("in/n*.csv"), "[in/n 9.csv in/n 10.csv]")
		testbed.Want(t, f.Names("in/n ?.csv"), "[in/n 9.csv]")
		testbed.Want(t, f.Names("in"), "[in/n 9.csv in/n 10.csv in/n.txt in/old/n 1.csv]")
		testbed.Want(t, f.Names("*/*/*.csv"), "[in/old/n 1.csv]")
		testbed.Want(t, append(f.Names("in/x*"), f.Names("in/x.csv")...), "[]")

		ctx, location := t.Context(), f.At("in/n.txt")
		err := f.Stores.Create(ctx, location, strings.NewReader("other"), store.Entry{})
		testbed.Want(t, errors.Is(err, fs.ErrExist), "true")
		cut := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF))
		if f.Stores.Create(ctx, f.At("in/half"), cut, store.Entry{}) == nil || f.Names("in/{.*half*,half}") != nil {
			t.Error("a part of a file was kept")
		}

		file, err := f.Stores.Open(ctx, location)
		testbed.Check(t, err)
		tail, err := io.ReadAll(io.NewSectionReader(file, 7, 100))
		testbed.Check(t, errors.Join(err, file.Close()))
		testbed.Want(t, string(tail), "n.txt")

		found, err := f.Stores.Find(ctx, f.At("in/*.txt"))
		testbed.Check(t, err)
		sum, _ := f.Stores.Sum(ctx, location)
		for _, want := range []string{"true <nil>", "false <nil>"} {
			testbed.Want(t, fmt.Sprint(f.Stores.IsUnchanged(ctx, found[0], sum)), want)
			f.Put("in/n.txt", "a,c\nin/n.txt") // of the same size, and within the second
		}
	})
}

func TestAListingIsPaged(t *testing.T) {
	t.Parallel()
	f := storetest.Kinds["gofakes3"](t)
	for i := range 1005 {
		testbed.Check(t, f.Stores.Create(t.Context(), f.At(fmt.Sprint(i)), strings.NewReader("x"), store.Entry{}))
	}
	testbed.Want(t, f.Names("*")[1003:], "[1003 1004]")
}

func TestAStoreThatFailsIsNeverOneWithNoFile(t *testing.T) {
	t.Parallel()
	faults := map[string]http.HandlerFunc{
		"StatusCode: 403":         func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"gave no answer in 300ms": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"broke off part of the way": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, "<ListBucketResult>")
		},
	}
	for says, fault := range faults {
		var isBroken atomic.Bool
		f := storetest.FakeS3(t, func(server http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if isBroken.Load() {
					fault(w, r)
				} else {
					server.ServeHTTP(w, r)
				}
			})
		})
		f.Put("a.csv", "a")
		isBroken.Store(true)
		if strings.Contains(says, "300ms") {
			f.Stores.Patience = 300 * time.Millisecond
		}
		_, listing := f.Stores.Find(t.Context(), f.At("*.csv"))
		_, reading := f.Stores.Sum(t.Context(), f.At("a.csv"))
		for _, err := range []error{listing, reading} {
			testbed.WantIn(t, err, says)
			testbed.Want(t, errors.Is(err, store.ErrNoFile) || errors.Is(err, fs.ErrNotExist), "false")
		}
	}
}

func TestAMissingPlaceIsNeverOneWithNoFile(t *testing.T) {
	storetest.Each(t, func(t *testing.T, f storetest.Folder) {
		for _, name := range []string{"/*.csv", "/a.csv"} {
			location, _ := f.Stores.Resolve("", f.Root+"-gone"+name+f.Options)
			if _, err := f.Stores.Find(t.Context(), location); err == nil || errors.Is(err, store.ErrNoFile) {
				t.Errorf("%s: %v", name, err)
			}
		}
	})
}

func TestAWrongKeyIsRefused(t *testing.T) {
	f := storetest.Kinds["seaweedfs"](t)
	f.Stores.Close()
	t.Setenv("AWS_SECRET_ACCESS_KEY", "another")
	_, err := f.Stores.Find(t.Context(), f.At("*.csv"))
	testbed.WantIn(t, err, "SignatureDoesNotMatch")
}

func TestAURLKeepsItsSecretsBack(t *testing.T) {
	for written, want := range map[string]string{
		"sftp://ana:s3cr3t@host:22/in/a?.csv":  "sftp://ana@host:22/in/a?.csv <nil>",
		"sftp://ana@corp:s3/c@r3t@host/in":     "sftp://ana@corp@host/in <nil>",
		"sftp://ana@host:22/in/a@b.csv":        "sftp://ana@host:22/in/a@b.csv <nil>",
		"S3://feeds/in/*.csv?region=eu-west-1": "s3://feeds/in/*.csv <nil>",
		"ftp://ana:s3cr3t@host/in":             " ftp:// is no kind of store that is read",
	} {
		location, err := new(store.Stores).Resolve("", written)
		testbed.Want(t, fmt.Sprint(location, " ", err), want)
	}
}
