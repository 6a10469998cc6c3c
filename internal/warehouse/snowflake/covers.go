package snowflake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/manifests"
)

// A cover is a masking policy that applies to a column, or would if the column had none of its own.
type cover struct {
	policy string // empty if the role may not see whether the tag carries one
	tag    string // that it comes through, if any
}

// isOurs reports whether the name is that of the gate's tag, or of one of its policies.
func isOurs(name string) bool {
	return strings.HasPrefix(name[strings.LastIndexByte(name, '.')+1:], maskName)
}

func (c cover) isOurs() bool { return c.tag == "" && isOurs(c.policy) }

// String reads on from a column's name.
func (c cover) String() string {
	switch {
	case c.policy == "":
		return "has the tag " + c.tag + ", which may carry a masking policy"
	case c.tag != "":
		return "has the masking policy " + c.policy + ", through the tag " + c.tag
	}
	return "has the masking policy " + c.policy
}

const (
	applyMasks = "APPLY MASKING POLICY"

	tagsQuery     = "SELECT COLUMN_NAME, TAG_DATABASE, TAG_SCHEMA, TAG_NAME FROM TABLE(%s(%s, 'table')) ORDER BY 1, 2, 3, 4"
	policiesQuery = `
SELECT POLICY_DB, POLICY_SCHEMA, POLICY_NAME FROM TABLE(%s(REF_ENTITY_NAME => %s, REF_ENTITY_DOMAIN => 'tag'))
WHERE POLICY_KIND = 'MASKING_POLICY'`
)

// coversOf returns each column's covers, its own policy first. It does not ask POLICY_REFERENCES about the table,
// which leaves out others' policies unless the role has a global privilege. That is needed only where there are tags.
func coversOf(s warehouse.Session, table manifests.Table) (map[string][]cover, error) {
	covers := map[string][]cover{}
	described, err := describe(s, table.Name)
	if err != nil {
		return nil, err
	}
	for _, r := range described {
		if policy := r.Get("policy name"); policy != "" {
			covers[r.Get("name")] = []cover{{policy: policy}}
		}
	}
	tagged, err := othersTags(s, table.Name)
	if err != nil || len(tagged) == 0 {
		return covers, err
	}
	carried, err := policiesByTag(s, tagged)
	for _, t := range tagged {
		i := table.Find(t.column)
		if carried == nil {
			covers[t.column] = append(covers[t.column], cover{tag: t.tag.String()})
		}
		for _, p := range carried[t.tag] {
			if i >= 0 && p.takes(table.Columns[i].Type) {
				covers[t.column] = append(covers[t.column], cover{p.name.String(), t.tag.String()})
			}
		}
	}
	return covers, err
}

type tagging struct {
	column string
	tag    manifests.Name
}

// othersTags has those that columns inherit from the table, the schema and the database too.
func othersTags(s warehouse.Session, table manifests.Name) (all []tagging, err error) {
	query := fmt.Sprintf(tagsQuery, informationSchema(table.Database, "TAG_REFERENCES_ALL_COLUMNS"), literal(s.Dialect.QuoteName(table)))
	err = s.Each(query, func(r warehouse.Row) {
		if !isOurs(r[3]) {
			all = append(all, tagging{r[0], manifests.NameOf(r[1], r[2], r[3])})
		}
	})
	if isUnsupported(err) {
		return nil, nil
	}
	return slices.Compact(all), err
}

type maskingPolicy struct {
	name    manifests.Name
	returns manifests.Type
	body    string
}

func describePolicy(s warehouse.Session, name manifests.Name) (maskingPolicy, error) {
	p := maskingPolicy{name: name}
	described, err := s.Records("DESCRIBE MASKING POLICY " + s.Dialect.QuoteName(name))
	for _, r := range described {
		p.returns, p.body = manifests.ParseType(r.Get("return_type"), s.Dialect), r.Get("body")
	}
	return p, err
}

// takes errs towards yes among the kinds of one family, such as of timestamps.
func (p maskingPolicy) takes(t manifests.Type) bool { return p.returns.Family == t.Family }

// policiesByTag is nil if the role may not see them all.
func policiesByTag(s warehouse.Session, tagged []tagging) (map[manifests.Name][]maskingPolicy, error) {
	seesAll, err := holds(s, applyMasks, "ACCOUNT")
	if err != nil || !seesAll {
		return nil, err
	}
	carried := map[manifests.Name][]maskingPolicy{}
	for _, t := range tagged {
		if _, asked := carried[t.tag]; asked {
			continue
		}
		if carried[t.tag], err = policiesOn(s, t.tag); err != nil {
			return nil, err
		}
	}
	return carried, nil
}

func policiesOn(s warehouse.Session, tag manifests.Name) (all []maskingPolicy, err error) {
	query := fmt.Sprintf(policiesQuery, informationSchema(tag.Database, "POLICY_REFERENCES"), literal(s.Dialect.QuoteName(tag)))
	err = s.Each(query, func(r warehouse.Row) { all = append(all, maskingPolicy{name: manifests.NameOf(r[0], r[1], r[2])}) })
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = describePolicy(s, all[i].name)
	}
	return all, err
}
