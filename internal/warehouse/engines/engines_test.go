package engines_test

import (
	"testing"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/warehouse/engines"
)

func TestAURLNamesItsEngine(t *testing.T) {
	for url, want := range map[string]string{
		"postgresql://h/db": "postgres",
		"mariadb://h/db":    "mysql",
		"snowflake://a/db":  "snowflake",
		"sqlite:file.db":    "sqlite",
	} {
		d, err := engines.DialectOf(config.Connection{URL: secret.New(url)})
		testbed.Check(t, err)
		testbed.Want(t, d, want)
	}
}

func TestAnUnknownEngineIsAnError(t *testing.T) {
	_, err := engines.Open("w", config.Connection{URL: secret.New("oracle://gate:s3cr3t@h/db")}, ".", nil)
	testbed.Want(t, err, "connection w: the url is of no known engine")
	testbed.WantIn(t, problem.Hint(err), "postgres://", "sqlite:")
}
