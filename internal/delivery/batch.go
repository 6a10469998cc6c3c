package delivery

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/words"
)

// A kind is what a format says about a cell, beyond its text.
type kind uint8

const (
	untyped    kind = iota // CSV: the text may be anything
	null                   // whatever the text
	quotedText             // JSON and Parquet: a string is no number
	numeric                // spelled as JSON spells numbers
	dated                  // spelled as ISO 8601, whatever the file shows
	boolean
	structure // a JSON array or object
	vouched   // Parquet: of the column's own type
	unread    // Parquet: no check needs it
)

// A tally counts cells, and keeps the first few.
type tally struct {
	count   int64
	line    int
	samples []string
}

func (t *tally) add(cell []byte, line int) {
	if t.count++; t.count == 1 {
		t.line = line
	}
	if len(t.samples) < rows.MaxSamples && cell != nil {
		t.sample(words.Cut(string(cell[:min(len(cell), 400)]), 80))
	}
}

func (t *tally) sample(s string) {
	if len(t.samples) < rows.MaxSamples && !slices.Contains(t.samples, s) {
		t.samples = append(t.samples, s)
	}
}

func (t *tally) merge(o tally) {
	if t.count == 0 || o.count > 0 && o.line < t.line {
		t.line = o.line
	}
	t.count += o.count
	for _, s := range o.samples {
		t.sample(s)
	}
}

// A batch is what some rows held. Batches of one file are made side by side, and merged in order.
type batch struct {
	rows    int64
	first   int // line
	columns []stats
	keys    []byte   // each with its line and its length before it
	hashes  []uint64 // of the keys
	scratch []byte
}

// stats is what one column's cells held.
type stats struct {
	nulls   tally
	foreign tally // not of the expected family at all
	long    tally
	longest int
	numbers numberStats
	dates   dateStats
	ruled   guesses // out

	values  map[string]*value
	unknown int   // of the values
	spilled int64 // rows whose unknown values there was no room for
}

type value struct {
	count int64
	line  int
	known bool
}

// guesses is a set of families that a column of no expected type may be of.
type guesses uint8

const (
	mayBeNumber guesses = 1 << iota
	mayBeDate
	mayBeBoolean
	mayBeJSON
	anyGuess = 1<<iota - 1
)

func (p *part) newBatch() batch { return batch{columns: make([]stats, len(p.columns))} }

// isNull takes the policy's spellings in place of NULL and \N. An empty cell is always null.
func (p *part) isNull(cell []byte) bool {
	if p.Nulls != nil {
		return len(cell) == 0 || slices.Contains(p.Nulls, string(cell))
	}
	return len(cell) == 0 || string(cell) == "NULL" || string(cell) == `\N`
}

// countRow counts one row. Without kinds, its cells are untyped. Cells that it lacks are null.
func (p *part) countRow(b *batch, cells [][]byte, kinds []kind, line int) {
	if b.rows++; b.first == 0 {
		b.first = line
	}
	for i, c := range p.columns {
		s, k := &b.columns[i], untyped
		if i >= len(cells) {
			s.nulls.add(nil, line)
			continue
		}
		cell := cells[i]
		if kinds != nil {
			if k = kinds[i]; k == unread {
				continue
			}
		} else if c.freeText && len(cell) > 0 && cell[0] != 'N' && cell[0] != '\\' {
			continue
		}
		if k == untyped && c.test > asText {
			if cell = trim(cell); len(cell) == 4 && string(cell) == "null" { // where it cannot be a word
				cell = nil
			}
		}
		if k == null || k == untyped && p.isNull(cell) {
			s.nulls.add(nil, line)
			cells[i] = nil
			continue
		}
		if c.test != asAnything && k != vouched {
			s.check(c, cell, k, line)
		}
		if c.known != nil || c.allValues {
			s.gather(c, c.canonical(cell), 1, line)
		}
	}
	p.noteKey(b, cells, line)
}

func trim(cell []byte) []byte {
	if n := len(cell); n > 0 && (cell[0] <= ' ' || cell[n-1] <= ' ' || cell[0] == 0xC2 || cell[n-1] == 0xA0) {
		return bytes.TrimSpace(cell)
	}
	return cell
}

func (s *stats) check(c *plan, cell []byte, k kind, line int) {
	fits := true
	switch c.test {
	case asText:
		if len(cell) > c.Type.Size {
			if n := utf8.RuneCount(bytes.TrimRight(cell, " ")); n > c.Type.Size {
				s.longest = max(s.longest, n)
				s.long.add(cell, line)
			}
		}
	case asNumber:
		fits = (k == untyped || k == numeric) && s.numbers.add(c, cell, k, line)
	case asDate:
		fits = s.dates.add(c, cell, k, line)
	case asBoolean:
		_, fits = truth(cell)
		fits = fits && k != quotedText
	case asOther:
		fits = c.accepts(cell)
	case asGuess:
		s.guess(c, cell, k, line)
	}
	if !fits {
		s.foreign.add(cell, line)
	}
}

func (s *stats) guess(c *plan, cell []byte, k kind, line int) {
	if k != structure {
		s.ruled |= mayBeJSON
	}
	// A leading zero or plus belongs to a code or a telephone number.
	isCode := len(cell) > 1 && (cell[0] == '0' && isDigit(cell[1]) || cell[0] == '+')
	if s.ruled&mayBeNumber == 0 && (k != untyped && k != numeric || isCode || !s.numbers.add(c, cell, k, line)) {
		s.ruled |= mayBeNumber
	}
	if s.ruled&mayBeDate == 0 && (k == numeric || !s.dates.add(c, cell, k, line)) {
		s.ruled |= mayBeDate
	}
	if k == quotedText || !bytes.EqualFold(cell, []byte("true")) && !bytes.EqualFold(cell, []byte("false")) {
		s.ruled |= mayBeBoolean
	}
}

// canonical spells a value as the warehouse will hold it, so that 007 and 7 are one integer key.
func (c *plan) canonical(cell []byte) []byte {
	switch {
	case c.test == asNumber && c.scale == 0:
		if cell = trim(cell); len(cell) > 0 && cell[0] != '0' && allDigits(cell) {
			return cell
		}
		n, ok := parseNumber(cell)
		for _, r := range n.readings {
			if ok && r.valid && r.scale == 0 && r.whole < 20 && !n.exponent {
				return strconv.AppendUint(bytes.Repeat([]byte("-"), btoi(n.negative && r.value > 0)), r.value, 10)
			}
		}
	case c.test == asBoolean:
		if v, ok := truth(cell); ok {
			return strconv.AppendBool(nil, v)
		}
	}
	return cell
}

func btoi(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (s *stats) gather(c *plan, cell []byte, count int64, line int) {
	if v := s.values[string(cell)]; v != nil {
		v.count += count
		return
	}
	known := len(c.known) > 0 && c.known[rows.HashOf(string(cell))]
	if !known && s.unknown > rows.MaxValues && !c.allValues {
		s.spilled += count
		return
	}
	if s.values == nil {
		s.values = map[string]*value{}
	}
	s.values[string(cell)] = &value{count, line, known}
	s.unknown += btoi(!known)
}

// noteKey keeps the row's key until the batch is merged. A key with a NULL in it repeats nothing.
func (p *part) noteKey(b *batch, cells [][]byte, line int) {
	key := b.scratch[:0]
	for n, i := range p.key {
		if i < 0 || i >= len(cells) || cells[i] == nil {
			return
		}
		if n > 0 {
			key = append(key, 0) // which no cell holds
		}
		key = append(key, p.columns[i].canonical(cells[i])...)
	}
	if b.scratch = key; len(p.key) > 0 {
		b.keys = append(binary.AppendUvarint(binary.AppendUvarint(b.keys, uint64(line)), uint64(len(key))), key...)
		b.hashes = append(b.hashes, xxh3.Hash(key))
	}
}

// takeIn merges the next batch of the file.
func (p *part) takeIn(b *batch) {
	for len(p.total.columns) < len(b.columns) { // a JSON key that the earlier rows lacked
		p.total.columns = append(p.total.columns, stats{nulls: tally{count: p.total.rows, line: p.total.first}})
	}
	if p.total.rows += b.rows; p.total.first == 0 {
		p.total.first = b.first
	}
	for i := range b.columns {
		p.total.columns[i].merge(p.columns[i], &b.columns[i])
	}
	for keys, i := b.keys, 0; len(keys) > 0; i++ {
		if i%lookAhead == 0 {
			p.keys.prefetch(b.hashes[i:])
		}
		line, n := binary.Uvarint(keys)
		size, m := binary.Uvarint(keys[n:])
		key := keys[n+m : n+m+int(size)]
		if keys = keys[n+m+int(size):]; !p.keys.add(key, b.hashes[i]) {
			p.duplicates.add(bytes.ReplaceAll(key, []byte{0}, []byte(", ")), int(line))
		}
	}
}

func (s *stats) merge(c *plan, o *stats) {
	s.nulls.merge(o.nulls)
	s.foreign.merge(o.foreign)
	s.long.merge(o.long)
	s.longest, s.ruled, s.spilled = max(s.longest, o.longest), s.ruled|o.ruled, s.spilled+o.spilled
	s.numbers.merge(&o.numbers)
	s.dates.merge(&o.dates)
	for _, text := range slices.SortedFunc(maps.Keys(o.values), func(a, b string) int { return o.values[a].line - o.values[b].line }) {
		s.gather(c, []byte(text), o.values[text].count, o.values[text].line)
	}
}
