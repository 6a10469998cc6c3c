package sqlparse

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// A Marker is a made-up function that carries through the parser what PostgreSQL has no syntax for.
type Marker string

const markerPrefix = "feedgate:"

// Markers in a select list. They are no output columns, but for Star.
const (
	Filter  Marker = markerPrefix + "filter"  // (condition): QUALIFY, START WITH, MATCH_CONDITION
	Connect Marker = markerPrefix + "connect" // (condition): CONNECT BY
	Top     Marker = markerPrefix + "top"     // (count)
	ByName  Marker = markerPrefix + "by_name" // alone in an arm that stands before the right side of UNION BY NAME
	Star    Marker = markerPrefix + "star"    // (relation.*, modifiers…)
)

// Markers inside Star.
const (
	Exclude Marker = markerPrefix + "exclude" // (columns…)
	Rename  Marker = markerPrefix + "rename"  // (column, new name)
	Replace Marker = markerPrefix + "replace" // (expression, column)
	ILike   Marker = markerPrefix + "ilike"   // (pattern)
)

// Markers that are cross-joined to the relation that they transform.
const (
	Pivot   Marker = markerPrefix + "pivot"   // (aggregate, column, values…)
	Unpivot Marker = markerPrefix + "unpivot" // (value name, label name, columns…)
	Match   Marker = markerPrefix + "match"   // (List(partition), List(order), List(conditions), all rows?, measure, name, …)
)

// Markers in expressions.
const (
	All  Marker = markerPrefix + "all"  // GROUP BY ALL and ORDER BY ALL; and, as a qualifier, a bare *
	List Marker = markerPrefix + "list" // (values…): array and object literals
)

// MarkerOf returns the marker that n calls and its arguments, or "".
func MarkerOf(n *pg.Node) (Marker, []*pg.Node) {
	call := n.GetFuncCall()
	if call == nil || len(call.Funcname) != 1 {
		return "", nil
	}
	name := call.Funcname[0].GetString_().GetSval()
	if !strings.HasPrefix(name, markerPrefix) || strings.HasPrefix(name, longPrefix) {
		return "", nil
	}
	return Marker(name), call.Args
}
