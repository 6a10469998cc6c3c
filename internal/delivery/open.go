package delivery

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
)

// sniffed is how much of a file its layout is detected from.
const sniffed = 1 << 19

var (
	markup    = regexp.MustCompile(`(?i)^<(!doctype|\?xml|!--|html|head|body|title|meta|div|h1|error|table|script)\b`)
	jsonStart = regexp.MustCompile(`^(\{\s*["}]|\[\s*[{\]])`)
)

// read tells the format by the contents, since names lie.
func (p *part) read() (*Delivery, error) {
	file, err := os.Open(p.path)
	if err != nil {
		return nil, problem.File(p.path, err)
	}
	defer file.Close()
	p.unit = "line"
	var watchers io.Writer = p.digest
	if p.progress != nil {
		watchers = io.MultiWriter(p.digest, p.progress)
	}
	raw := &counter{Reader: io.TeeReader(file, watchers)}
	in := bufio.NewReaderSize(raw, sniffed)
	head, _ := in.Peek(8)
	if bytes.HasPrefix(head, []byte{0x1f, 0x8b}) {
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return nil, p.readError(0, err)
		}
		in, file = bufio.NewReaderSize(&bounded{Reader: unzipped, compressed: raw}, sniffed), nil
		head, _ = in.Peek(8)
	}
	switch start := string(head); {
	case strings.HasPrefix(start, "PAR1"):
		return p.withSeeking(in, file, p.readParquet)
	case strings.HasPrefix(start, "PK\x03\x04"):
		return p.withSeeking(in, file, p.readExcel)
	case strings.HasPrefix(start, "\xD0\xCF\x11\xE0"):
		return nil, p.fail(0, "save it as .xlsx or CSV, without a password", "this is an old or encrypted Excel workbook")
	}
	return p.readText(in)
}

// withSeeking reads the input to its end, for the digest, and gives read a file that it can move about in.
func (p *part) withSeeking(in io.Reader, file *os.File, read func(*os.File) (*Delivery, error)) (*Delivery, error) {
	sink := io.Discard
	if file == nil { // it was compressed
		var err error
		if file, err = os.CreateTemp("", "feedgate-*"); err != nil {
			return nil, err
		}
		defer os.Remove(file.Name())
		defer file.Close()
		sink = file
	}
	if _, err := io.Copy(sink, in); err != nil {
		return nil, p.readError(0, err)
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, p.readError(0, err)
	}
	p.unit = "row"
	return read(file)
}

func (p *part) readText(in *bufio.Reader) (*Delivery, error) {
	head, _ := in.Peek(128)
	enc, err := p.encoding(head)
	if err != nil {
		return nil, err
	}
	if enc != nil {
		in = bufio.NewReaderSize(transform.NewReader(in, enc.NewDecoder()), sniffed)
	}
	for head, _ := in.Peek(3); string(head) == "\ufeff"; head, _ = in.Peek(3) {
		_, _ = in.Discard(3)
	}
	if head, err = in.Peek(sniffed); err != nil && !errors.Is(err, io.EOF) {
		return nil, p.readError(0, err)
	}
	if textfile.EndsLinesWithReturns(head) {
		in = bufio.NewReaderSize(textfile.NewlinesForReturns(in), sniffed)
		head, _ = in.Peek(sniffed)
	}
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0 && len(head) < sniffed:
		return nil, p.fail(1, askAgain, "the file is empty")
	case isBinary(head):
		return nil, p.fail(1, askAgain, "this is a binary file, and not Parquet, Excel or gzip")
	case markup.Match(start):
		return nil, p.fail(1, "look at it: a failed download often saves an error page", "this is an HTML or XML page, not data")
	case jsonStart.Match(start):
		return p.readJSON(in, start[0] == '[')
	}
	return p.readCSV(in, head)
}

// encoding returns nil for UTF-8 and for Windows-1252 that is not pinned, which are told apart as the rows are read.
func (p *part) encoding(head []byte) (encoding.Encoding, error) {
	detected := textfile.UTF16(head)
	pinned := strings.ToLower(p.Encoding)
	switch {
	case detected != nil && (pinned == "" || strings.ReplaceAll(pinned, "-", "") == "utf16"):
		p.layout.Encoding = "UTF-16"
		return detected, nil
	case pinned == "":
		return nil, nil
	}
	enc, err := htmlindex.Get(strings.Replace(pinned, "latin-", "latin", 1))
	if err != nil {
		return nil, p.fail(0, `write "utf-8", "utf-16" or "windows-1252"`, "the policy names the unknown encoding %q", p.Encoding)
	}
	if enc == unicode.UTF8 {
		p.layout.Encoding = "UTF-8"
		return nil, nil
	}
	p.layout.Encoding = p.Encoding
	return enc, nil
}

func isBinary(head []byte) bool {
	controls := 0
	for _, c := range head[:min(len(head), 4096)] {
		if c < '\t' || '\r' < c && c < 0x1a {
			controls++
		}
	}
	return bytes.HasPrefix(head, []byte("%PDF-")) || controls*50 > min(len(head), 4096)
}

func (p *part) readError(line int, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return p.fail(line, askAgain, "the file is cut off")
	}
	return p.fail(line, askAgain, "the file cannot be read: %w", err)
}

type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(b []byte) (int, error) {
	n, err := c.Reader.Read(b)
	c.n += int64(n)
	return n, err
}

// bounded refuses a file that is made to unpack without end.
type bounded struct {
	io.Reader
	compressed *counter
	n          int64
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.n += int64(n); b.n > max(freeExpanded, maxExpansion*b.compressed.n) {
		return n, fmt.Errorf("it unpacks to more than %d times its size", maxExpansion)
	}
	return n, err
}
