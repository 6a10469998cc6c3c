package delivery

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/feedgate/feedgate/internal/words"
)

var (
	separatorNames = map[byte]string{',': "comma", ';': "semicolon", '\t': "tab", '|': "bar"}
	separatorLine  = regexp.MustCompile(`^"?(?i:sep)=(.)"?[,;\t]*\r?\n`) // Excel's
)

// A csvFile is a part whose layout is settled.
type csvFile struct {
	*part
	grid
	separator byte
}

func (p *part) readCSV(in *bufio.Reader, head []byte) (*Delivery, error) {
	candidates, skip, line := []byte(",;\t|"), 0, 1
	if m := separatorLine.FindSubmatch(head); m != nil {
		candidates, skip, line = m[1][:1], len(m[0]), 2
	}
	if p.Separator != "" {
		candidates = []byte(strings.Replace(p.Separator, "tab", "\t", 1))
	}
	f, header, best := csvFile{part: p}, -1, -1
	var top []sample
	for _, separator := range candidates {
		rows := samples(splitter{data: head, separator: separator, pos: skip, line: line}, sampled+p.HeaderRow)
		if h, score := p.findHeader(rows); score > best && h >= 0 {
			f.separator, top, header, best = separator, rows, h, score
		}
	}
	if header < 0 {
		return nil, p.noHeader()
	}
	if top[header].end > len(head) && len(head) == sniffed {
		return nil, p.fail(top[header].line, "check the line ends", "the header is longer than %d KiB", sniffed>>10)
	}
	var err error
	if f.grid, err = p.useHeader(top[header], top[header+1:]); err != nil {
		return nil, err
	}
	if p.layout.Format = "CSV"; len(f.names) > 1 {
		p.layout.Separator = cmp.Or(separatorNames[f.separator], string(f.separator))
	}
	if !p.Header.On() {
		header--
	}
	if header >= 0 {
		skip = min(top[header].end, len(head))
	}
	line = 1 + bytes.Count(head[:skip], []byte("\n"))
	_, _ = in.Discard(skip)
	if err := f.readRows(in, line); err != nil {
		return nil, err
	}
	return p.conclude()
}

// samples reads up to most records. A line that is not CSV, as a title may be, is one cell.
func samples(s splitter, most int) []sample {
	var all []sample
	for s.more() && len(all) < most {
		start, r := s.pos, sample{line: s.line}
		cells, err := s.next()
		if err != nil {
			text, _, _ := bytes.Cut(s.data[start:], []byte("\n"))
			cells, s.pos, s.line = [][]byte{text}, start+len(text)+1, r.line+1
		}
		for _, cell := range cells[:min(len(cells), maxColumns+1)] {
			r.cells = append(r.cells, string(mendUTF8(cell)))
		}
		r.end = s.pos
		all = append(all, r)
	}
	return all
}

// chunkSize keeps a chunk within a core's cache.
const chunkSize = 1 << 19

// A chunk is some whole records, and then what they held.
type chunk struct {
	data []byte
	line int
	last bool

	done     chan struct{}
	batch    batch
	encoding string
	err      error
}

// readRows reads chunks on all cores, and takes in their results in the file's order.
func (f *csvFile) readRows(in io.Reader, line int) error {
	workers := runtime.GOMAXPROCS(0)
	work, ordered, stop := make(chan *chunk, workers), make(chan *chunk, 4*workers), make(chan struct{})
	spare := make(chan []byte, 8*workers)
	var running sync.WaitGroup
	defer running.Wait()
	defer close(stop)
	for range workers {
		running.Go(func() {
			for c := range work {
				buffer := c.data
				c.err = f.readChunk(c)
				close(c.done)
				select {
				case spare <- buffer:
				default:
				}
			}
		})
	}
	var cutErr error
	running.Go(func() {
		defer close(ordered)
		defer close(work)
		cutErr = f.cut(in, line, spare, func(c *chunk) bool {
			select {
			case ordered <- c:
				work <- c
				return true
			case <-stop:
				return false
			}
		})
	})
	for c := range ordered {
		<-c.done
		if err := cmp.Or(c.err, f.ctx.Err()); err != nil {
			return err
		}
		f.takeIn(&c.batch)
		if f.layout.Encoding == "" || f.Encoding == "" && c.encoding == "Windows-1252" && f.layout.Encoding == "UTF-8" {
			f.layout.Encoding = c.encoding
		}
	}
	return cutErr
}

// cut divides the input into chunks. The last has enough of the end to hold any trailer.
func (f *csvFile) cut(in io.Reader, line int, spare <-chan []byte, send func(*chunk) bool) error {
	const tail = 1 << 14
	var rest []byte
	for {
		var buffer []byte
		select {
		case buffer = <-spare:
		default:
		}
		buffer = slices.Grow(append(buffer[:0], rest...), max(chunkSize, len(rest)))
		n, err := fill(in, buffer[len(rest):cap(buffer)])
		buffer = buffer[:len(rest)+n]
		c := &chunk{data: buffer, line: line, last: errors.Is(err, io.EOF), done: make(chan struct{})}
		if err != nil && !c.last {
			return f.readError(line+bytes.Count(buffer, []byte("\n")), err)
		}
		if !c.last {
			c.data = buffer[:wholeRecords(buffer[:len(buffer)-tail], f.separator)]
		}
		if rest = append(rest[:0], buffer[len(c.data):]...); len(rest) > maxRecord {
			return f.fail(line, "look for a quote that never closes", "a row is longer than %d MiB", maxRecord>>20)
		}
		line += bytes.Count(c.data, []byte("\n"))
		if !send(c) || c.last {
			return nil
		}
	}
}

// fill is io.ReadFull, but keeps the end of the input apart from a gzip stream that is cut off.
func fill(in io.Reader, buffer []byte) (n int, err error) {
	for n < len(buffer) && err == nil {
		var more int
		more, err = in.Read(buffer[n:])
		n += more
	}
	return n, err
}

func (f *csvFile) readChunk(c *chunk) error {
	lineAt := func(offset int) int { return c.line + bytes.Count(c.data[:offset], []byte("\n")) }
	if i := bytes.IndexByte(c.data, 0); i >= 0 {
		return f.fail(lineAt(i), askAgain, "there is a NUL byte, so the file is binary or damaged")
	}
	switch {
	case isASCII(c.data):
	case utf8.Valid(c.data):
		c.encoding = "UTF-8"
	case f.Encoding != "":
		return f.fail(lineAt(firstInvalid(c.data)), "correct encoding in the policy", "the text is not valid %s", f.Encoding)
	default:
		c.data, c.encoding = mendUTF8(c.data), "Windows-1252"
	}
	s := splitter{data: c.data, separator: f.separator, line: c.line}
	if c.last {
		s.data = f.withoutTrailer(s)
	}
	c.batch = f.newBatch()
	for s.more() {
		line := s.line
		cells, err := s.next()
		if err != nil {
			return f.fail(line, askAgain+`; within quotes, a quote is written ""`, "%w", err)
		}
		if err := f.gridRow(&c.batch, f.grid, cells, nil, line); err != nil {
			return err
		}
	}
	return nil
}

func (f *csvFile) withoutTrailer(s splitter) []byte {
	all := samples(s, len(s.data))
	switch kept := len(all) - f.trailerRows(all, f.grid); {
	case kept == 0:
		return nil
	case kept < len(all):
		return s.data[:all[kept-1].end]
	}
	return s.data
}

// gridRow checks the shape of a row under a header, and counts it.
func (p *part) gridRow(b *batch, g grid, cells [][]byte, kinds []kind, line int) error {
	if g.padded {
		for i, cell := range cells {
			cells[i] = bytes.TrimSpace(cell)
		}
	}
	if (len(cells[0]) == 0 || cells[0][0] <= ' ') && allBlank(cells) {
		return nil
	}
	n, width := len(cells), len(g.names)
	if n != width && n != g.named && (n != width+g.extra || !allBlank(cells[width:])) {
		hint := "look for a separator in a cell without quotes"
		if n < width {
			hint = "the file may be cut off; if this is a trailer, set trailer_rows"
		}
		return p.fail(line, hint, "the row has %s, and the header has %d", words.Count(n, "cell"), width)
	}
	if bytes.HasSuffix(cells[0], []byte(g.names[0])) && g.named > 1 && p.Header.On() && repeatsHeader(cells, g) {
		return p.fail(line, "files were joined with their headers; give the parts as a glob instead", "the header is repeated")
	}
	p.countRow(b, cells[:min(n, width)], kinds, line)
	return nil
}

func repeatsHeader(cells [][]byte, g grid) bool {
	for i := 1; i < g.named; i++ {
		if string(cells[i]) != g.names[i] {
			return false
		}
	}
	return true
}

func allBlank(cells [][]byte) bool {
	return !slices.ContainsFunc(cells, func(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 })
}

func isASCII(b []byte) bool {
	for ; len(b) >= 8; b = b[8:] {
		if binary.LittleEndian.Uint64(b)&0x8080808080808080 != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(b, func(c byte) bool { return c >= utf8.RuneSelf })
}

func firstInvalid(b []byte) int {
	for i := 0; i < len(b); {
		r, size := utf8.DecodeRune(b[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
	return len(b)
}

// mendUTF8 reads the bytes that are not UTF-8 as Windows-1252.
func mendUTF8(b []byte) []byte {
	if utf8.Valid(b) {
		return b
	}
	out := make([]byte, 0, len(b)+len(b)/8)
	for i := firstInvalid(b); i < len(b); i = firstInvalid(b) {
		out, b = utf8.AppendRune(append(out, b[:i]...), charmap.Windows1252.DecodeByte(b[i])), b[i+1:]
	}
	return append(out, b...)
}
