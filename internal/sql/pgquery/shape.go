package pgquery

import (
	"reflect"
	"strconv"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A shape says where each JSON key of a message goes in its struct. It is filled in at first use.
type shape struct {
	message reflect.Type
	once    sync.Once
	members []*member
	oneofs  map[string]*member // of a node, which has hundreds
}

type member struct {
	key     string // with its quotes and its colon
	index   int
	wrapper reflect.Type // for one of a oneof
	shape   *shape       // for messages
	enum    protoreflect.EnumValueDescriptors
}

var (
	shapes    sync.Map // by type
	rootShape = sync.OnceValue(func() *shape { return shapeOf(reflect.TypeFor[*pg.ParseResult]()) })
)

func shapeOf(t reflect.Type) *shape {
	for t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s, _ := shapes.LoadOrStore(t, &shape{message: t})
	return s.(*shape)
}

func (s *shape) fill() {
	sample := reflect.New(s.message)
	message := sample.Interface().(proto.Message).ProtoReflect()
	fields := message.Descriptor().Fields()
	s.oneofs = map[string]*member{}
	for i := range fields.Len() {
		f, m := fields.Get(i), &member{}
		for field := range s.message.Fields() {
			oneof := f.ContainingOneof()
			isItsOneof := oneof != nil && field.Tag.Get("protobuf_oneof") == string(oneof.Name())
			if isItsOneof || strings.HasPrefix(field.Tag.Get("json"), string(f.Name())+",") {
				m.index = field.Index[0]
				break
			}
		}
		holder := s.message.Field(m.index).Type
		if f.ContainingOneof() != nil {
			message.Mutable(f)
			m.wrapper = sample.Elem().Field(m.index).Elem().Type().Elem()
			holder = m.wrapper.Field(0).Type
		}
		if f.Message() != nil {
			m.shape = shapeOf(holder)
		} else if f.Enum() != nil {
			m.enum = f.Enum().Values()
		}
		m.key = strconv.Quote(f.JSONName()) + ":"
		if s == nodeShape {
			s.oneofs[f.JSONName()] = m
		} else {
			s.members = append(s.members, m)
		}
	}
}
