package feedgate_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/feedgate/feedgate"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/workspace/workspacetest"
)

func TestMain(m *testing.M) {
	_ = os.Setenv("FEEDGATE_CACHE", "off")
	m.Run()
}

func open(t *testing.T, c feedgate.Config) *feedgate.Gate {
	t.Helper()
	gate, err := feedgate.Open("policy.toml", c)
	testbed.Check(t, err)
	return gate
}

func TestTheErrorIsNilOnlyIfTheLoadWentOn(t *testing.T) {
	for _, c := range []struct {
		delivery   string
		load, want error
	}{
		{"id,total,fax\n1,2,x", nil, nil},
		{"id,fax\n1,x", nil, feedgate.ErrHeld},
		{"<html>", nil, feedgate.ErrCannotCheck},
		{"id,total,fax\n1,2,x", io.EOF, feedgate.ErrLoadFailed},
		{"id,total,fax\n1,2,x", io.EOF, io.EOF},
	} {
		workspacetest.WithOrders(t, c.delivery)
		v, err := open(t, feedgate.Config{}).Check(t.Context(), feedgate.CheckOptions{Load: func(context.Context) error { return c.load }})
		if !errors.Is(err, c.want) || v == nil {
			t.Errorf("%q: got %v, want %v and a verdict", c.delivery, err, c.want)
		}
	}
}

func TestABypassNeedsANameAndAReason(t *testing.T) {
	workspacetest.WithOrders(t, "id,fax\n1,x")
	bypass := func(b feedgate.Bypass) error {
		_, err := open(t, feedgate.Config{}).Check(t.Context(), feedgate.CheckOptions{Options: feedgate.Options{Bypass: &b}})
		return err
	}
	testbed.WantIn(t, bypass(feedgate.Bypass{By: "ana"}), "needs a name and a reason")
	testbed.Check(t, bypass(feedgate.Bypass{By: "ana", Reason: "deadline"}))
}

func TestGoroutinesThatShareAGateAppendOnce(t *testing.T) {
	_, db := workspacetest.WithSQLite(t, `
-- policy.toml --
[feeds.f]
source = { connection = "w", table = "stage" }
target = { connection = "w", table = "target" }
`)
	db.Must(t, "CREATE TABLE stage (a int)", "INSERT INTO stage VALUES (1), (2)")
	gate := open(t, feedgate.Config{})
	var appended atomic.Int64
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			v, err := gate.Append(t.Context(), "f", feedgate.AppendOptions{})
			if err != nil {
				t.Error(err)
				return
			}
			appended.Add(v.Feeds[0].Appended)
		})
	}
	workers.Wait()
	testbed.Want(t, appended.Load(), "2")
	testbed.Want(t, db.Text(t, "SELECT count(*) FROM target"), "2")
}

// A counter is a transport that counts its requests.
type counter struct{ requests atomic.Int64 }

func (c *counter) RoundTrip(r *http.Request) (*http.Response, error) {
	c.requests.Add(1)
	return http.DefaultTransport.RoundTrip(r)
}

func TestTheProgramsClientSendsAndItsLoggerIsTold(t *testing.T) {
	inbox := testbed.NewInbox(t)
	destination := "alerts.team = { type = 'slack', url = '" + inbox.URL + "/slack/team/s3cr3t' }\n[lineage]"
	testbed.InFolder(t, strings.Replace(workspacetest.Orders, "[lineage]", destination, 1)+"-- orders.csv --\nid,fax\n1,x")
	var sent counter
	var logged strings.Builder
	log := slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelDebug}))

	_, err := open(t, feedgate.Config{HTTP: &http.Client{Transport: &sent}, Log: log}).Check(t.Context(), feedgate.CheckOptions{})
	testbed.Want(t, err, "the load is held: orders")
	testbed.Want(t, fmt.Sprint(sent.requests.Load(), len(inbox.Take())), "1 1")
	testbed.WantIn(t, logged.String(), `name="read delivery" feed=orders`, "msg=alert", "destination=team")
	if strings.Contains(logged.String(), "s3cr3t") {
		t.Errorf("the log has the secret:\n%s", &logged)
	}
}
