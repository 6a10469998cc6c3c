package parse

import (
	"iter"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protopath"
	"google.golang.org/protobuf/reflect/protorange"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Nodes yields every node of the tree, such as each *pg.RangeVar. It goes by reflection, which is slow but misses none.
func (t *Tree) Nodes() iter.Seq[proto.Message] {
	return func(yield func(proto.Message) bool) {
		_ = protorange.Range(t.Root.ProtoReflect(), func(at protopath.Values) error {
			message, isMessage := at.Index(-1).Value.Interface().(protoreflect.Message)
			if isMessage && !yield(message.Interface()) {
				return protorange.Terminate
			}
			return nil
		})
	}
}

// Relations lists the names that stand for tables, as they are written. Some may be of the statement's own CTEs.
func (t *Tree) Relations() (names [][]string) {
	for node := range t.Nodes() {
		if relation, ok := node.(*pg.RangeVar); ok {
			names = append(names, Relation(relation))
		}
	}
	return names
}
