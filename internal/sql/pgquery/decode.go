package pgquery

import (
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/scan"
)

// parseTree gives what pg.Parse does. That spends most of its time packing protobuf in C, while the
// parser's JSON comes six times as fast, so this decodes the JSON. A test holds the two equal.
func parseTree(sql string) (result *pg.ParseResult, err error) {
	text, err := pg.ParseToJSON(sql)
	if err != nil {
		return nil, err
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

// A decoder reads JSON that has no spaces between its tokens. It panics at anything unexpected.
type decoder struct {
	text, sql string
	pos       int
	stack     []*pg.Node // of the lists being read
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
	next := 0
	for v := pointer.Elem(); d.more('}'); {
		var m *member
		m, next = d.member(s, next)
		field := v.Field(m.index)
		if m.wrapper != nil {
			wrapper := reflect.New(m.wrapper)
			if node, ok := pointer.Interface().(*pg.Node); ok {
				assign(&node.Node, wrapper)
			} else {
				field.Set(wrapper)
			}
			field = wrapper.Elem().Field(0)
		}
		d.value(field, m)
	}
	c, _ := pointer.Interface().(*pg.A_Const)
	if c.GetIval() != nil && c.GetIval().Ival == 0 && c.Location >= 0 && d.sql[c.Location] == '-' {
		c.GetIval().Ival = d.negative(int(c.Location))
	}
}

// member reads a key. Keys nearly always come in the order of the members, so the search starts after the last.
func (d *decoder) member(s *shape, start int) (m *member, next int) {
	for n := range s.members {
		i := start + n
		if i >= len(s.members) {
			i -= len(s.members)
		}
		if key := s.members[i].key; key[1] == d.text[d.pos+1] && d.take(key) {
			return s.members[i], i + 1
		}
	}
	m = s.oneofs[d.string()]
	d.expect(":")
	return m, 0
}

// assign does what reflect's Set does, without its slow search of an interface's methods.
func assign[T any](to *T, value reflect.Value) { *to = value.Interface().(T) }

var nodeShape = shapeOf(reflect.TypeFor[*pg.Node]())

func (d *decoder) take(prefix string) bool {
	found := strings.HasPrefix(d.text[d.pos:], prefix)
	if found {
		d.pos += len(prefix)
	}
	return found
}

func (d *decoder) expect(prefix string) {
	if !d.take(prefix) {
		panic("the JSON lacks " + prefix)
	}
}

// node reads the commonest nodes without reflection.
func (d *decoder) node() (n *pg.Node) {
	switch {
	case d.take(`{"String":{"sval":`):
		n = Name(strings.Clone(d.string()))
	case d.take(`{"ColumnRef":{"fields":`):
		n = Column(d.nodes(), d.location())
	case d.take(`{"Integer":{}`):
		panic("it may have been negative, and has no location to tell by")
	case d.take(`{"A_Const":{"sval":{"sval":`):
		text := strings.Clone(d.string())
		d.expect("}")
		n = Text(text, d.location())
	case d.take(`{"A_Expr":{"kind":"AEXPR_OP","name":`):
		n = d.operator()
	default:
		n = &pg.Node{}
		d.object(reflect.ValueOf(n), nodeShape)
		return n
	}
	d.expect("}}")
	return n
}

func (d *decoder) operator() *pg.Node {
	name := d.nodes()
	var left *pg.Node
	if d.take(`,"lexpr":`) {
		left = d.node()
	}
	d.expect(`,"rexpr":`)
	return Operator(pg.A_Expr_Kind_AEXPR_OP, name, left, d.node(), d.location())
}

func (d *decoder) location() int32 {
	if d.take(`,"location":`) {
		return int32(d.integer())
	}
	return 0
}

func (d *decoder) nodes() []*pg.Node {
	start := len(d.stack)
	for d.more(']') {
		n := d.node()
		d.stack = append(d.stack, n)
	}
	nodes := slices.Clone(d.stack[start:])
	d.stack = d.stack[:start]
	return nodes
}

// negative reads a negative constant from the SQL, since the JSON has those as zero.
func (d *decoder) negative(at int) int32 {
	scanner := scan.New(d.sql[at:min(len(d.sql), at+200)], dialect.Of(dialect.Default))
	t := scanner.Next()
	for t.Kind == scan.Symbol {
		t = scanner.Next()
	}
	n, err := strconv.ParseInt(t.Text, 10, 32)
	if err != nil {
		panic(err)
	}
	return int32(-n)
}

func (d *decoder) value(v reflect.Value, m *member) {
	switch kind := v.Kind(); {
	case m.shape == nodeShape && kind == reflect.Pointer:
		*v.Addr().Interface().(**pg.Node) = d.node()
	case m.shape == nodeShape:
		*v.Addr().Interface().(*[]*pg.Node) = d.nodes()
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
	switch {
	case d.take("true"):
		v.SetBool(true)
	case d.take("false"):
	case v.CanInt():
		v.SetInt(d.integer())
	default:
		v.SetUint(uint64(d.integer()))
	}
}

func (d *decoder) integer() int64 {
	start := d.pos
	for d.text[d.pos] != ',' && d.text[d.pos] != '}' {
		d.pos++
	}
	n, err := strconv.ParseInt(d.text[start:d.pos], 10, 64)
	if err != nil {
		panic(err)
	}
	return n
}

func (d *decoder) string() (s string) {
	text, start, escaped := d.text, d.pos, false
	end := start + 1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	d.pos = end + 1
	if escaped {
		return unescape(text[start:d.pos])
	}
	return text[start+1 : end]
}

func unescape(quoted string) (s string) {
	if err := json.Unmarshal([]byte(quoted), &s); err != nil {
		panic(err)
	}
	return s
}
