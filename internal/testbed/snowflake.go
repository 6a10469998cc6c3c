package testbed

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/snowflakedb/gosnowflake"

	"github.com/feedgate/feedgate/internal/testbed/standin"
	_ "github.com/feedgate/feedgate/internal/warehouse/snowflake/driverenv" // keeps that driver off the network
	"github.com/feedgate/feedgate/manifests"
)

// The driver's logger may not change while it is in use.
func init() { gosnowflake.GetLogger().SetOutput(io.Discard) }

// A Snowflake is a stand-in, with its administrator's connection.
type Snowflake struct {
	*standin.Server
	*Database
}

// NewSnowflake starts a stand-in.
func NewSnowflake(t testing.TB) Snowflake {
	t.Helper()
	s := standin.New(t)
	d := &Database{Dialect: manifests.Snowflake, Server: "snowflake", Schema: "PUBLIC", name: "DB", administrator: standin.Administrator}
	d.address = func(user string) address {
		return snowflakeAt(fmt.Sprintf("snowflake://%s:%s@%s/DB/PUBLIC?account=x&protocol=http", user, standin.Password, s.Address))
	}
	return Snowflake{s, d.As(t, standin.Administrator)}
}

func snowflakeAt(url string) address {
	return address{url, "snowflake", strings.TrimPrefix(url, "snowflake://") + "&disableTelemetry=true"}
}

// openSnowflake uses a schema of its own in the account that FEEDGATE_TEST_SNOWFLAKE_URL names, and else the stand-in.
// In a real account it makes no roles, so every connection is the one that it was given.
func openSnowflake(t testing.TB) *Database {
	t.Helper()
	account := os.Getenv("FEEDGATE_TEST_SNOWFLAKE_URL")
	if account == "" {
		return NewSnowflake(t).Database
	}
	u, err := url.Parse(account)
	if err != nil || u.Port() == "" {
		t.Fatal("FEEDGATE_TEST_SNOWFLAKE_URL must be snowflake://user:password@HOST:443/DATABASE?account=NAME&warehouse=NAME")
	}
	database, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	d := &Database{Dialect: manifests.Snowflake, Schema: strings.ToUpper(UniqueName())}
	u.Path = "/" + database
	at := snowflakeAt(u.String())
	d.address = func(string) address { return at }
	outside := d.As(t, "")
	outside.Must(t, "CREATE SCHEMA "+d.Schema)
	t.Cleanup(func() { outside.Must(t, "DROP SCHEMA "+d.Schema) })
	u.Path += "/" + d.Schema
	at = snowflakeAt(u.String())
	return d.As(t, "")
}
