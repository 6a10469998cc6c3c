package testbed

import (
	"sync"
	"testing"

	"github.com/feedgate/feedgate/manifests"
)

const postgresAdministrator = "feedgate"

func postgresURL(p *process, user, database string) string {
	return "postgres://" + user + ":s3cr3t-pw@127.0.0.1:" + p.port + "/" + database + "?sslmode=disable"
}

func postgresRecipe(p *process) recipe {
	return recipe{
		setUp: []string{"initdb", "-D", "data", "-A", "trust", "-U", postgresAdministrator, "-E", "UTF8", "--locale=C", "--no-sync"},
		serve: []string{"postgres", "-D", "data", "-p", p.port, "-h", "127.0.0.1", "-k", "", "-F", "-N", "300",
			"-c", "shared_preload_libraries=pg_stat_statements", "-c", "full_page_writes=off", "-c", "jit=off"},
		signal: "QUIT", driver: "pgx", dsn: postgresURL(p, postgresAdministrator, "postgres"),
	}
}

func postgresServer(name, release string) Server {
	started := sync.OnceValues(func() (*process, error) { return start(release, postgresRecipe) })
	return Server{name, manifests.Postgres, func(t testing.TB) *Database {
		p, database := newDatabase(t, started)
		d := &Database{Dialect: manifests.Postgres, Schema: "public", name: database, administrator: postgresAdministrator}
		d.address = func(user string) address {
			url := postgresURL(p, user, database)
			return address{url, "pgx", url + "&default_query_exec_mode=simple_protocol"}
		}
		return d.As(t, postgresAdministrator)
	}}
}
