package sqlparse

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// parseTree gives what pg.Parse does. That spends most of its time packing protobuf in C, while the
// parser's JSON comes six times as fast, so this decodes the JSON. A test holds the two equal.
func parseTree(sql string) (result *pg.ParseResult, err error) {
	text, err := pg.ParseToJSON(sql)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, `"Integer":{}`) { // it may have been negative, and has no location to tell by
		return pg.Parse(sql)
	}
	defer func() {
		if recover() != nil { // the JSON has something that the decoder does not know
			result, err = pg.Parse(sql)
		}
	}()
	result = &pg.ParseResult{}
	(&decoder{text: text, sql: sql}).object(reflect.ValueOf(result), rootShape())
	return result, nil
}

// A shape says where each JSON key of a message goes in its struct. It is filled in at first use.
type shape struct {
	message reflect.Type
	once    sync.Once
	members map[string]*member
}

type member struct {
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
	s.members = make(map[string]*member, fields.Len())
	for i := range fields.Len() {
		f, m := fields.Get(i), &member{}
		for field := range s.message.Fields() {
			oneof := f.ContainingOneof()
			if oneof != nil && field.Tag.Get("protobuf_oneof") == string(oneof.Name()) || strings.HasPrefix(field.Tag.Get("json"), string(f.Name())+",") {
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
		s.members[f.JSONName()] = m
	}
}

// A decoder reads JSON that has no spaces between its tokens. It panics at anything unexpected.
type decoder struct {
	text, sql string
	pos       int
}

// more steps over an opening bracket or a comma, or over the closing bracket and returns false.
func (d *decoder) more(closing byte) bool {
	d.pos++
	switch {
	case d.text[d.pos-1] == closing:
		return false
	case d.text[d.pos] == closing:
		d.pos++
		return false
	}
	return true
}

func (d *decoder) object(pointer reflect.Value, s *shape) {
	s.once.Do(s.fill)
	for v := pointer.Elem(); d.more('}'); {
		m := s.members[d.string()]
		d.pos++ // the colon
		field := v.Field(m.index)
		if m.wrapper != nil {
			wrapper := reflect.New(m.wrapper)
			field.Set(wrapper)
			field = wrapper.Elem().Field(0)
		}
		d.value(field, m)
	}
	if c, ok := pointer.Interface().(*pg.A_Const); ok && c.GetIval() != nil && c.GetIval().Ival == 0 && c.Location >= 0 && d.sql[c.Location] == '-' {
		c.GetIval().Ival = d.negative(int(c.Location))
	}
}

// negative reads a negative constant from the SQL, since the JSON has those as zero.
func (d *decoder) negative(at int) int32 {
	l := lexer{src: d.sql, dialect: Postgres, pos: at}
	t := l.next()
	for t.kind == symbol {
		t = l.next()
	}
	n, err := strconv.ParseInt(t.text, 10, 32)
	if err != nil {
		panic(err)
	}
	return int32(-n)
}

func (d *decoder) value(v reflect.Value, m *member) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		v.Set(reflect.New(m.shape.message))
		d.object(v, m.shape)
	case kind == reflect.Slice:
		for n := 0; d.more(']'); n++ {
			v.Grow(1)
			v.SetLen(n + 1)
			d.value(v.Index(n), m)
		}
	case kind == reflect.String:
		v.SetString(strings.Clone(d.string())) // or one name would keep the whole text alive
	case m.enum != nil:
		v.SetInt(int64(m.enum.ByName(protoreflect.Name(d.string())).Number()))
	default:
		d.scalar(v)
	}
}

func (d *decoder) scalar(v reflect.Value) {
	start := d.pos
	for d.text[d.pos] != ',' && d.text[d.pos] != '}' {
		d.pos++
	}
	if v.Kind() == reflect.Bool {
		v.SetBool(d.text[start] == 't')
		return
	}
	switch n, err := strconv.ParseInt(d.text[start:d.pos], 10, 64); {
	case err != nil:
		panic(err)
	case v.CanInt():
		v.SetInt(n)
	default:
		v.SetUint(uint64(n))
	}
}

func (d *decoder) string() (s string) {
	start, escaped := d.pos, false
	for d.pos++; d.text[d.pos] != '"'; d.pos++ {
		if d.text[d.pos] == '\\' {
			d.pos, escaped = d.pos+1, true
		}
	}
	if d.pos++; !escaped {
		return d.text[start+1 : d.pos-1]
	}
	return unescape(d.text[start:d.pos])
}

func unescape(quoted string) (s string) {
	if err := json.Unmarshal([]byte(quoted), &s); err != nil {
		panic(err)
	}
	return s
}
