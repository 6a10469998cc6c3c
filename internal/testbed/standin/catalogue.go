package standin

import (
	"slices"
	"strconv"
	"strings"
)

func yesOrNo(yes bool) string { return map[bool]string{true: "YES", false: "NO"}[yes] }

// informationSchema gives one of its views, of what the role can see in a database.
func (s *session) informationSchema(n name, q tokens) (result, error) {
	db, err := s.find(name{database: n.database}, "")
	if err != nil {
		return result{}, err
	}
	objects := slices.DeleteFunc(s.visible(db.name), func(o *object) bool { return o.columns == nil })
	switch kind := strings.TrimSuffix(n.object, "S"); kind {
	case "TABLE":
		return tablesView(objects), nil
	case "COLUMN":
		if s.mood.NarrowFilters && q.has("TABLE_SCHEMA <>") {
			const message = "Information schema query returned too much data. Please repeat query with more selective predicates."
			return result{}, &refusal{"090030", "22000", message}
		}
		return columnsView(objects), nil
	case "VIEW":
		return viewsView(objects, s.owns), nil
	case "FUNCTION", "PROCEDURE":
		return result{names: []string{kind + "_SCHEMA", kind + "_NAME", "ARGUMENT_SIGNATURE", kind + "_LANGUAGE",
			kind + "_DEFINITION"}}, nil
	}
	return result{}, notFound(n)
}

const tableName = "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME "

func tablesView(objects []*object) result {
	r := result{names: strings.Fields(tableName + "TABLE_TYPE IS_ICEBERG IS_DYNAMIC")}
	for _, o := range objects {
		typ := "BASE TABLE"
		if strings.HasSuffix(o.kind, view) {
			typ = o.kind
		}
		r.add(o.database, o.schema, o.object, typ, yesOrNo(o.kind == icebergTable), yesOrNo(o.kind == dynamicTable))
	}
	return r
}

func columnsView(objects []*object) result {
	r := result{names: strings.Fields(tableName + `COLUMN_NAME ORDINAL_POSITION COLUMN_DEFAULT IS_IDENTITY IS_NULLABLE
		DATA_TYPE CHARACTER_MAXIMUM_LENGTH NUMERIC_PRECISION NUMERIC_SCALE`)}
	for _, o := range objects {
		for i, c := range o.columns {
			t := factsOf(c.typ)
			r.add(o.database, o.schema, o.object, c.name, strconv.Itoa(i+1), c.defaultValue, yesOrNo(c.identity), yesOrNo(!c.notNull),
				t.name, t.length, t.precision, t.scale)
		}
	}
	return r
}

func viewsView(objects []*object, showsText func(*object) bool) result {
	r := result{names: strings.Fields(tableName + "VIEW_DEFINITION DELETED")}
	for _, o := range objects {
		if o.kind == view {
			r.add(o.database, o.schema, o.object, map[bool]string{true: o.text}[showsText(o)], "")
		}
	}
	return r
}

// accountUsage gives one of its views, which have all that is in the account.
func (s *session) accountUsage(n name, q tokens) (result, error) {
	role := "SNOWFLAKE.OBJECT_VIEWER"
	if strings.HasSuffix(n.object, "HISTORY") {
		role = "SNOWFLAKE.GOVERNANCE_VIEWER"
	}
	if s.role != Administrator && !s.inherits(s.role, role) {
		return result{}, notFound(n)
	}
	isLeftOut := func(o *object) bool { return o.columns == nil || s.objects[name{database: o.database}].shared }
	own := slices.DeleteFunc(s.within(name{}), isLeftOut)
	switch n.object {
	case "VIEWS":
		return viewsView(own, func(*object) bool { return true }), nil
	case "TABLES":
		r := result{names: strings.Fields(tableName + "IS_DYNAMIC TABLE_TYPE DELETED")}
		for _, row := range tablesView(own).rows {
			r.add(*row[0], *row[1], *row[2], *row[5], *row[3], "")
		}
		for _, gone := range s.dropped {
			r.add(gone.database, gone.schema, gone.object, "NO", "BASE TABLE", "1")
		}
		return r, nil
	case "QUERY_HISTORY":
		return s.queryHistory(q)
	case "ACCESS_HISTORY":
		return s.accessHistory()
	}
	return result{}, notFound(n)
}

// tableFunction answers a call of one in INFORMATION_SCHEMA.
func (s *session) tableFunction(function string, arguments tokens) (result, error) {
	if function == "QUERY_HISTORY" {
		return s.recentQueries(arguments)
	}
	if s.mood.StandardEdition {
		return result{}, unsupported(function)
	}
	arguments.take("REF_ENTITY_NAME =>")
	written := tokenize(arguments.next())
	n := s.nameOf(table, &written)
	o := s.objects[n]
	mayApplyAny := o != nil && s.may(applyMasks, s.objects[name{}])
	switch {
	case !mayApplyAny && !s.sees(o):
		return result{}, notFound(n)
	case function == "POLICY_REFERENCES":
		return s.policyReferences(o), nil
	case function == "TAG_REFERENCES_ALL_COLUMNS":
		return s.tagReferences(o), nil
	}
	return result{}, invalid("Unknown table function %s", function)
}
