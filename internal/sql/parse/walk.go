package parse

import (
	"iter"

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
