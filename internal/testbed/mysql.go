package testbed

import (
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/feedgate/feedgate/manifests"
)

// mysqlDSN lets the tests quote names alike on every engine. The gate's own connections have the default mode.
func mysqlDSN(p *process, user, database string) string {
	return user + "@tcp(127.0.0.1:" + p.port + ")/" + database + "?sql_mode='ANSI_QUOTES,STRICT_ALL_TABLES'"
}

// mysqlRecipeOf has what both kinds of server share. Each command has the options of its own kind.
func mysqlRecipeOf(p *process, setUp, serve []string) recipe {
	shared := []string{"--no-defaults", "--datadir=" + filepath.Join(p.dir, "data"), "--innodb-flush-method=nosync"}
	shared = append(shared, "--tmpdir="+p.dir) // a server that starts deletes whatever temporary tables it finds there
	listen := []string{"--bind-address=127.0.0.1", "--port=" + p.port, "--socket=" + filepath.Join(p.dir, "socket")}
	return recipe{
		setUp:  slices.Concat(setUp[:1], shared, setUp[1:]),
		serve:  slices.Concat(serve[:1], shared, listen, serve[1:]),
		signal: "KILL", driver: "mysql", dsn: mysqlDSN(p, "root", ""),
	}
}

func mariaDBRecipe(p *process) recipe {
	const smallLog = "--innodb-log-file-size=8M"
	return mysqlRecipeOf(p,
		[]string{"mariadb-install-db", smallLog, "--auth-root-authentication-method=normal", "--skip-test-db"},
		[]string{"mariadbd", smallLog, "--character-set-server=utf8mb4", "--skip-name-resolve", "--debug-no-sync"})
}

func mysqlRecipe(p *process) recipe {
	light := []string{"--innodb-redo-log-capacity=16M", "--innodb-doublewrite=OFF", "--innodb-flush-log-at-trx-commit=0", "--skip-log-bin"}
	return mysqlRecipeOf(p,
		append([]string{"mysqld", "--initialize-insecure"}, light...),
		append([]string{"mysqld", "--mysqlx=0", "--performance-schema=OFF", "--innodb-log-writer-threads=OFF"}, light...))
}

func mysqlServer(name, release string, recipeFor func(*process) recipe) Server {
	started := sync.OnceValues(func() (*process, error) { return start(release, recipeFor) })
	return Server{name, manifests.MySQL, func(t testing.TB) *Database {
		p, database := newDatabase(t, started)
		d := &Database{Dialect: manifests.MySQL, Schema: database, name: database, administrator: "root"}
		d.address = func(user string) address {
			return address{"mysql://" + user + "@127.0.0.1:" + p.port + "/" + database, "mysql", mysqlDSN(p, user, database)}
		}
		return d.As(t, "root")
	}}
}
