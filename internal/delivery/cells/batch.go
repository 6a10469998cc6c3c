package cells

import (
	"slices"
)

// A Batch is what some rows held. Batches of one file may be counted side by side, and are merged in order.
type Batch struct {
	rows      int64
	firstLine int
	columns   []columnStats
	keys      batchKeys
}

// NewBatch returns an empty batch with the counter's columns.
func (c *Counter) NewBatch() *Batch { return &Batch{columns: make([]columnStats, len(c.plans))} }

// Rows returns how many rows have been counted.
func (b *Batch) Rows() int64 { return b.rows }

// AddColumn makes room for a column that the counter has gained. It is NULL in the rows so far.
func (b *Batch) AddColumn() {
	b.columns = append(b.columns, columnStats{nulls: tally{count: b.rows, line: b.firstLine}})
}

// AddNulls counts the NULLs of a column whose cells are [Unread].
func (b *Batch) AddNulls(column int, n int64) { b.columns[column].nulls.count += n }

func (b *Batch) addRows(n int64, firstLine int) {
	b.rows += n
	if b.firstLine == 0 {
		b.firstLine = firstLine
	}
}

// Count counts one row into b. Without kinds, its cells are [Untyped]. Cells that it lacks are null.
// It sets the null cells to nil, and changes nothing in the counter.
func (c *Counter) Count(b *Batch, cells [][]byte, kinds []Kind, line int) {
	b.addRows(1, line)
	for i, p := range c.plans {
		stats := &b.columns[i]
		if i >= len(cells) {
			stats.nulls.add(nil, line)
			continue
		}
		cell := cells[i]
		kind := Untyped
		if kinds != nil {
			kind = kinds[i]
		} else if p.freeText && cannotBeNull(cell) {
			continue
		}
		if kind == Unread {
			continue
		}
		if kind == Untyped && p.test > asText {
			cell = trimValue(cell)
		}
		if c.isNull(cell, kind) {
			stats.habits |= c.habitOfNull(cells[i], kind)
			stats.nulls.add(nil, line)
			cells[i] = nil
			continue
		}
		stats.habits |= p.habitOfValue(cells[i], cell)
		if p.looksWithin(kind) {
			stats.addNested(p, cell, kind, line)
		}
		if p.test != asAnything {
			stats.check(p, cell, kind, line)
		}
		if p.gathersValues() {
			stats.gather(p, p.canonical(cell), 1, line)
		}
	}
	c.keepKey(&b.keys, cells, line)
}

// cannotBeNull is a quick test for a cell that is not empty, NULL or \N.
func cannotBeNull(cell []byte) bool { return len(cell) > 0 && cell[0] != 'N' && cell[0] != '\\' }

// trimValue is for a column that holds no words, where padding means nothing and "null" cannot be a value.
func trimValue(cell []byte) []byte {
	cell = trimSpace(cell)
	if string(cell) == "null" {
		return nil
	}
	return cell
}

// isNull takes the policy's spellings in place of NULL and \N. An empty untyped cell is always null.
func (c *Counter) isNull(cell []byte, kind Kind) bool {
	switch {
	case kind != Untyped:
		return kind == Null
	case c.options.Nulls != nil:
		return len(cell) == 0 || slices.Contains(c.options.Nulls, string(cell))
	}
	return len(cell) == 0 || string(cell) == "NULL" || string(cell) == `\N`
}

// Merge takes in the next batch of the file.
func (c *Counter) Merge(b *Batch) {
	for len(c.total.columns) < len(b.columns) { // a JSON key that the earlier rows lacked
		c.total.AddColumn()
	}
	c.total.addRows(b.rows, b.firstLine)
	for i := range b.columns {
		c.total.columns[i].merge(c.plans[i], &b.columns[i])
	}
	c.countDuplicates(&b.keys)
}
