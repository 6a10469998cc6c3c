package snowflake

import (
	"fmt"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// pageSize is the most rows that SHOW gives.
const pageSize = 10_000

// A container is the account, a database or a schema, by the parts of its name.
type container []string

func (c container) String() string {
	if len(c) == 0 {
		return "ACCOUNT"
	}
	return []string{"DATABASE ", "SCHEMA "}[len(c)-1] + manifests.Snowflake.QuoteName(manifests.NameOf(c...))
}

// showAll lists every object of a kind in a container. One statement usually does.
// SHOW pages by the bare name, which is in order only within a schema, so a longer list is taken a part at a time.
func showAll(s warehouse.Session, objects string, in container) ([]warehouse.Record, error) {
	if len(in) == 2 {
		return showPages(s, objects, in)
	}
	all, err := s.Records(fmt.Sprintf("SHOW %s IN %s LIMIT %d", objects, in, pageSize))
	if err != nil || len(all) < pageSize {
		return all, err
	}
	parts, err := showPages(s, []string{"DATABASES", "SCHEMAS"}[len(in)], in)
	all = nil
	for i := 0; i < len(parts) && err == nil; i++ {
		var more []warehouse.Record
		more, err = showAll(s, objects, append(in[:len(in):len(in)], parts[i].Get("name")))
		all = append(all, more...)
	}
	return all, err
}

// showPages is for objects that lie directly in the container.
func showPages(s warehouse.Session, objects string, in container) (all []warehouse.Record, err error) {
	statement := "SHOW " + objects
	if len(in) > 0 {
		statement += " IN " + in.String()
	}
	for cursor := ""; ; cursor = " FROM " + literal(all[len(all)-1].Get("name")) {
		page, err := s.Records(fmt.Sprintf("%s LIMIT %d%s", statement, pageSize, cursor))
		all = append(all, page...)
		if err != nil || len(page) < pageSize {
			return all, err
		}
	}
}
