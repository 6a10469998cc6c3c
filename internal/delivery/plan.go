package delivery

import (
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// A test is how a column's values are held against its type.
type test uint8

const (
	asAnything test = iota
	asText          // of bounded length
	asNumber
	asDate
	asBoolean
	asOther // by plan.accepts
	asGuess // no type is expected
)

// A plan says what to find out about one column. It does not change once rows are being read.
type plan struct {
	manifests.Column
	expected bool
	nameless bool
	present  bool // the file has it; JSON tells only in the course of reading

	test     test
	freeText bool // there is nothing to find out but whether a cell is empty, NULL or \N
	accepts  func([]byte) bool
	whole    int // the most digits before the point that are sure to fit
	scale    int

	known     map[rows.Hash]bool // nil unless its values are gathered
	allValues bool               // they are all kept, for a parent to be asked
}

const unlimited = 1 << 30

// planAll plans the columns of a file that names them all at its start.
func (p *part) planAll(file manifests.Table, line int) error {
	names := make([]string, len(file.Columns))
	seen := map[string]int{}
	for i, c := range file.Columns {
		names[i] = c.Name
		key := words.Underscored(strings.ToLower(c.Name))
		if first, repeat := seen[key]; repeat && key != "" && !p.expectsBoth(names[first], c.Name) {
			return p.fail(line, "rename or remove one of them", "columns %d and %d are both named %q", first+1, i+1, names[first])
		}
		seen[key] = i
	}
	for i, name := range names {
		if name == "" {
			name = "column_" + strconv.Itoa(i+1)
		}
		c := p.planColumn(name)
		c.present, c.nameless = true, names[i] == ""
	}
	return nil
}

func (p *part) expectsBoth(a, b string) bool {
	return a != b && p.Table != nil && p.Table.Find(a) >= 0 && p.Table.Find(b) >= 0 && p.Table.Find(a) != p.Table.Find(b)
}

// planColumn adds a column under the name that the file gives it.
func (p *part) planColumn(name string) *plan {
	c := &plan{Column: manifests.Column{Name: name}}
	if p.Table != nil {
		if i := p.Table.Find(name); i >= 0 {
			c.Column, c.expected = p.Table.Columns[i], true
		}
	}
	c.chooseTest()
	self := manifests.Table{Columns: []manifests.Column{c.Column}}
	is := func(wanted string) bool { return wanted == c.Name || !c.expected && self.Find(wanted) == 0 }
	if hashes, ok := p.Request.Known[c.Name]; ok || p.AllValues {
		c.known = map[rows.Hash]bool{}
		for _, h := range hashes {
			c.known[h] = true
		}
	}
	for child := range p.Request.Parents {
		c.allValues = c.allValues || is(child)
	}
	c.freeText = c.test == asAnything && c.known == nil && !c.allValues && p.Nulls == nil
	if p.key == nil {
		p.key = slices.Repeat([]int{-1}, len(p.Request.Key))
	}
	if i := slices.IndexFunc(p.Request.Key, is); i >= 0 {
		p.key[i] = len(p.columns)
	}
	p.columns = append(p.columns, c)
	return c
}

func (c *plan) chooseTest() {
	t := c.Type
	c.whole, c.scale = unlimited, unlimited
	switch {
	case t.Family == "":
		c.test = asGuess
	case t.Array:
	case t.Family == manifests.Text && t.Size > 0:
		c.test = asText
	case t.Family == manifests.Integer:
		c.test, c.whole, c.scale = asNumber, (t.Size-1)*30103/100000, 0 // log10(2)
	case t.Family == manifests.Decimal && t.Size > 0:
		c.test, c.whole, c.scale = asNumber, t.Size-t.Scale, t.Scale
	case t.Family == manifests.Decimal, t.Family == manifests.Float:
		c.test = asNumber
	case t.Family == manifests.Date, t.Family == manifests.Timestamp:
		c.test = asDate
	case t.Family == manifests.Boolean:
		c.test = asBoolean
	case t.Family == manifests.Time:
		c.test, c.accepts = asOther, isTime
	case t.Family == manifests.UUID:
		c.test, c.accepts = asOther, isUUID
	}
}

func isUUID(b []byte) bool {
	digits := 0
	for _, c := range b {
		if isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' {
			digits++
		} else if c != '-' && c != '{' && c != '}' {
			return false
		}
	}
	return digits == 32
}

// truth reads a boolean as people and databases spell it.
func truth(b []byte) (value, ok bool) {
	if len(b) > 5 {
		return false, false
	}
	var folded [5]byte
	for i, c := range b {
		folded[i] = c | 0x20
	}
	switch string(folded[:len(b)]) {
	case "true", "t", "yes", "y", "1", "on":
		return true, true
	case "false", "f", "no", "n", "0", "off":
		return false, true
	}
	return false, false
}
