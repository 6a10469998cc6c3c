package sqlparse

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestConstraintsAreReadAsWritten(t *testing.T) {
	for _, c := range []struct {
		dialect Dialect
		ddl     string
		want    []Constraint
	}{
		{SQLite, `CREATE TABLE t (a int PRIMARY KEY, b text DEFAULT 'check (x)', "check" int)`, nil},
		{SQLite, `CREATE TABLE t (a int CONSTRAINT "a, b" CHECK (a IN (1, 2)))`, []Constraint{{Name: "a, b", Check: "a IN (1, 2)"}}},
		{
			SQLite, `CREATE UNIQUE INDEX i ON t (lower(a) DESC, b) WHERE b > 0`,
			[]Constraint{{Name: "i", Keys: []string{"lower(a)", "b"}, Where: "b > 0"}},
		},
		{
			MySQL, "CREATE TABLE t (a int, PRIMARY KEY (`a`), UNIQUE KEY `u` (`b`(10)), CHECK (a > 0) NOT ENFORCED)",
			[]Constraint{{Keys: []string{"`a`"}}, {Name: "u", Keys: []string{"`b`(10)"}}},
		},
		{
			MySQL, "CREATE TABLE t (a int, CONSTRAINT `f` FOREIGN KEY (`a`) REFERENCES `d`.`p` (`id`))",
			[]Constraint{{Name: "f", Keys: []string{"`a`"}, Parent: "`d`.`p`", ParentKeys: []string{"`id`"}}},
		},
	} {
		if diff := cmp.Diff(c.want, Constraints(c.ddl, c.dialect)); diff != "" {
			t.Errorf("%s:\n%s", c.ddl, diff)
		}
	}
}
