package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrUnknownEncoding is what [NewReader] returns for a pinned name that no encoding has.
var ErrUnknownEncoding = errors.New("unknown encoding")

// A Reader streams text with no byte-order mark, in which every line ends in "\n" or "\r\n".
//
// The start of a stream cannot tell UTF-8 from Windows-1252, so both pass through as they are. Give what is read to
// [Reader.DecodePiece], [ToUTF8] or [DecodeField].
type Reader struct {
	*bufio.Reader
	Head     []byte // the start of the text, a buffer's worth; good until the first read
	Encoding string // its name, if it was pinned or is UTF-16
	pinned   bool
}

// NewReader reads text in the pinned encoding, or detects it if that is "". Its buffer is as large as that of in.
func NewReader(in *bufio.Reader, pinned string) (*Reader, error) {
	head, _ := in.Peek(utf16Head)
	enc, name, err := streamEncoding(head, pinned)
	if err != nil {
		return nil, err
	}
	if enc != nil {
		in = bufio.NewReaderSize(transform.NewReader(in, enc.NewDecoder()), in.Size())
	}
	skipByteOrderMarks(in)
	head, err = in.Peek(in.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if endsLinesWithReturns(head) {
		in = bufio.NewReaderSize(newlinesForReturns{in}, in.Size())
		head, _ = in.Peek(in.Size())
	}
	return &Reader{Reader: in, Head: head, Encoding: name, pinned: pinned != ""}, nil
}

// streamEncoding returns a nil encoding where the bytes are to pass through.
func streamEncoding(head []byte, pinned string) (enc encoding.Encoding, name string, err error) {
	label := strings.ToLower(pinned)
	mayBeUTF16 := label == "" || strings.ReplaceAll(label, "-", "") == "utf16"
	enc = UTF16(head)
	if enc != nil && mayBeUTF16 {
		return enc, nameUTF16, nil
	}
	if label == "" {
		return nil, "", nil
	}
	enc, err = htmlindex.Get(strings.Replace(label, "latin-", "latin", 1))
	switch {
	case err != nil:
		return nil, "", ErrUnknownEncoding
	case enc == unicode.UTF8:
		return nil, nameUTF8, nil
	}
	return enc, pinned, nil
}

func skipByteOrderMarks(in *bufio.Reader) {
	for {
		head, _ := in.Peek(len(byteOrderMark))
		if string(head) != byteOrderMark {
			return
		}
		_, _ = in.Discard(len(byteOrderMark))
	}
}

// A Piece is some whole lines of a [Reader]'s text, as UTF-8.
type Piece struct {
	Text     []byte
	encoding string // that its bytes showed; plain ASCII shows none
}

// DecodePiece is [ToUTF8], but holds the bytes to a pinned encoding. If ok is false, the piece's text ends where
// they stop being valid. It may be called from several goroutines.
func (r *Reader) DecodePiece(data []byte) (p Piece, ok bool) {
	switch {
	case IsASCII(data):
		return Piece{Text: data}, true
	case utf8.Valid(data):
		return Piece{Text: data, encoding: nameUTF8}, true
	case r.pinned:
		return Piece{Text: data[:validLength(data)]}, false
	}
	return Piece{Text: ToUTF8(data), encoding: nameWindows1252}, true
}

// Encoding names the encoding of the text so far, given its name before this piece.
func (p Piece) Encoding(before string) string {
	if before == "" || p.encoding == nameWindows1252 {
		return p.encoding
	}
	return before
}

// endsLinesWithReturns reports whether the text that starts with head ends its lines in a bare carriage return,
// as old Macs save it. It may still have newlines, within quoted cells.
func endsLinesWithReturns(head []byte) bool {
	returns := bytes.Count(head, []byte("\r"))
	if returns == 0 || bytes.Contains(head, []byte("\r\n")) {
		return false
	}
	firstLineEnd := head[bytes.IndexAny(head, "\r\n")]
	return firstLineEnd == '\r' || returns > bytes.Count(head, []byte("\n"))
}

type newlinesForReturns struct{ io.Reader }

func (r newlinesForReturns) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
