package script

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/feedgate/feedgate/internal/sql/dialect"
)

func TestConstraintsAreReadAsWritten(t *testing.T) {
	for _, c := range []struct {
		dialect string
		ddl     string
		want    []Constraint
	}{
		{"sqlite", `CREATE TABLE t (a int PRIMARY KEY, b text DEFAULT 'check (x)', "check" int)`, nil},
		{"sqlite", `CREATE TABLE t (a int CONSTRAINT "a, b" CHECK (a IN (1, 2)))`, []Constraint{{Name: "a, b", Check: "a IN (1, 2)"}}},
		{
			"sqlite", `CREATE UNIQUE INDEX i ON t (lower(a) DESC, b) WHERE b > 0`,
			[]Constraint{{Name: "i", Keys: []string{"lower(a)", "b"}, Where: "b > 0"}},
		},
		{
			"mysql", "CREATE TABLE t (a int, PRIMARY KEY (`a`), UNIQUE KEY `u` (`b`(10)), CHECK (a > 0) NOT ENFORCED)",
			[]Constraint{{Keys: []string{"`a`"}}, {Name: "u", Keys: []string{"`b`(10)"}}},
		},
		{
			"mysql", "CREATE TABLE t (a int, CONSTRAINT `f` FOREIGN KEY (`a`) REFERENCES `d`.`p` (`id`))",
			[]Constraint{{Name: "f", Keys: []string{"`a`"}, Parent: "`d`.`p`", ParentKeys: []string{"`id`"}}},
		},
	} {
		if diff := cmp.Diff(c.want, Constraints(c.ddl, dialect.Of(c.dialect))); diff != "" {
			t.Errorf("%s:\n%s", c.ddl, diff)
		}
	}
}
