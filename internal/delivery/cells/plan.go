package cells

import (
	"bytes"
	"slices"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/sql/dialect"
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
	asOther // by Plan.accepts
	asGuess // no type is expected
)

// A Plan says what to find out about one column. Only Present and IsKey change once its rows are being counted.
type Plan struct {
	manifests.Column
	Expected bool   // the expected table has it
	Present  bool   // the file has it; JSON tells only in the course of reading
	IsKey    bool   // of an object within the row, which JSON tells in the same way
	header   string // its name as the file spells it
	nameless bool
	renamed  bool

	engine      *dialect.Types // of the target, which says nothing if that is not known
	test        test
	freeText    bool // there is nothing to find out but whether a cell is empty, NULL or \N
	declared    []manifests.Field
	elements    *Plan     // of an array
	read        *readPath // nil unless reports follow a path into it
	accepts     func([]byte) bool
	wholeDigits int // the most before the point that are sure to fit
	scale       int

	known     map[rows.Hash]bool // nil unless its values are gathered
	allValues bool               // they are all kept, for a test of the request's
	inKey     bool
}

const unlimited = 1 << 30

func newPlan(name string, expected *manifests.Column, isNested bool, o Options) *Plan {
	p := &Plan{Column: manifests.Column{Name: name}, wholeDigits: unlimited, scale: unlimited}
	p.engine = &dialect.Types{}
	if expected != nil {
		p.Column, p.Expected, p.engine = *expected, true, &dialect.Of(o.Table.Dialect).Types
	}
	p.Nested = p.Nested || isNested && !p.Expected
	p.chooseTest()
	hashes, isCategorical := o.Request.Known[p.Name]
	if isCategorical || o.AllValues {
		p.known = map[rows.Hash]bool{}
		for _, h := range hashes {
			p.known[h] = true
		}
	}
	p.allValues = slices.ContainsFunc(o.Request.Tests, func(t rows.Test) bool { return p.isNamed(t.Column) })
	p.read = readPaths(o.Request.Fields, p.Name)
	p.freeText = p.test == asAnything && p.read == nil && !p.gathersValues() && o.Nulls == nil
	return p
}

// isNamed reports whether a request means this column. One that is not expected has the file's loose spelling.
func (p *Plan) isNamed(requested string) bool {
	return requested == p.Name || !p.Expected && isSpelled(p.Name, requested)
}

func (p *Plan) looksWithin(kind Kind) bool {
	return kind == Nested || p.read != nil || p.elements != nil && kind != Untyped
}

// lacksArray reports whether an array is expected, and the format says that a cell is none. A string may spell one.
func (p *Plan) lacksArray(cell []byte, kind Kind) bool {
	if p.elements == nil || kind == Untyped || kind == Declared || bytes.HasPrefix(cell, []byte("[")) {
		return false
	}
	return kind != String || !bytes.HasPrefix(cell, []byte("{"))
}

func (p *Plan) gathersValues() bool { return p.known != nil || p.allValues }

func (p *Plan) chooseTest() {
	t := p.Type
	switch {
	case t.Family == "":
		p.test = asGuess
	case t.Array:
		p.elements = &Plan{Column: p.Column, engine: p.engine, wholeDigits: unlimited, scale: unlimited}
		p.elements.Type.Array = false
		p.elements.chooseTest()
	case t.Family == manifests.Text && t.Size > 0:
		p.test = asText
	case t.Family == manifests.Integer:
		p.test = asNumber
		p.wholeDigits = (t.Size - 1) * 30103 / 100000 // log10(2)
		p.scale = 0
	case t.Family == manifests.Decimal && t.Size > 0:
		p.test = asNumber
		p.wholeDigits = t.Size - t.Scale
		p.scale = t.Scale
	case t.Family == manifests.Decimal, t.Family == manifests.Float:
		p.test = asNumber
	case t.Family == manifests.Date, t.Family == manifests.Timestamp:
		p.test = asDate
	case t.Family == manifests.Boolean && dialect.Of(t.Dialect()).Types.BooleanIsTinyint:
		p.test, p.accepts = asBoolean, isTinyint
	case t.Family == manifests.Boolean:
		p.test = asBoolean
	case t.Family == manifests.Time:
		p.test = asOther
		p.accepts = isTime
	case t.Family == manifests.UUID:
		p.test = asOther
		p.accepts = isUUID
	}
}

// IsNumberOrDate reports whether the expected type is one that holds no words.
func (p *Plan) IsNumberOrDate() bool { return p.test == asNumber || p.test == asDate }

// Declare takes the type that a file itself gives the column, and returns the kind of its cells.
// Only a string's values still need testing, as it has no length.
func (p *Plan) Declare(stored manifests.Type) Kind {
	storedAsStrings := []manifests.Family{manifests.Text, manifests.UUID, manifests.Enum, manifests.JSON, manifests.Other}
	if stored.Family == manifests.Text && (p.Type.Array || !stored.Array) && slices.Contains(storedAsStrings, p.Type.Family) {
		return String
	}
	if p.Type.Family == "" || !holdsStored(p.Type, stored) {
		p.Type = stored
	}
	p.test = asAnything
	return Declared
}

// DeclareFields takes what a file says lies within the column, and whether the column itself lies within another.
func (p *Plan) DeclareFields(fields []manifests.Field, isNested bool) {
	p.declared = fields
	p.Nested = p.Nested || isNested && !p.Expected
}

// LeaveUnread says that the column's cells will all be [Unread], whatever needs them.
func (p *Plan) LeaveUnread() { p.read = nil }

func holdsStored(expected, stored manifests.Type) bool {
	change := manifests.Compare(expected, stored)
	if change == "" || change == manifests.Narrowed {
		return true
	}
	if stored.Family == manifests.JSON {
		return expected.Family == manifests.JSON || expected.Array && expected.Family == manifests.Other
	}
	isAlike := stored.Family == expected.Family && stored.Zoned == expected.Zoned && stored.Array == expected.Array
	sizeSaysNothing := []manifests.Family{manifests.Timestamp, manifests.Time, manifests.Binary}
	return isAlike && slices.Contains(sizeSaysNothing, stored.Family)
}

// NeedsValues reports whether a check needs more of a declared column than its count of NULLs.
func (p *Plan) NeedsValues(kind Kind) bool {
	isCategorical := len(p.known) > 0 || p.known != nil && kind == String
	spellsArrays := p.elements != nil && kind == String
	return p.test != asAnything || isCategorical || spellsArrays || p.allValues || p.inKey || p.read != nil
}
