package textfile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// x/text does the decoding, and this file chooses the decoder. No library chooses rightly for every file that must be
// read: x/text, x/net/html/charset and the ports of chardet all miss some UTF-16 without a mark, and all but the first
// misread some plain UTF-8.

// The names of the encodings that are detected. Ledgers store them.
const (
	nameUTF8        = "UTF-8"
	nameUTF16       = "UTF-16"
	nameWindows1252 = "Windows-1252"
)

const byteOrderMark = "\ufeff"

// UTF16 returns the encoding of text that starts with head, or nil if it is not UTF-16.
func UTF16(head []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}), hasASCIIPairs(head, 0):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}), hasASCIIPairs(head, 1):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// utf16Head is how many bytes tell whether text is UTF-16.
const utf16Head = 128

// hasASCIIPairs reports whether most of the first pairs of bytes are a character at offset and a zero beside it.
func hasASCIIPairs(head []byte, offset int) bool {
	pairs := min(len(head), utf16Head) / 2
	ascii := 0
	for i := range pairs {
		if head[2*i+offset] >= '\t' && head[2*i+1-offset] == 0 {
			ascii++
		}
	}
	return pairs >= 2 && ascii*3 > pairs*2
}

// ToUTF8 keeps what is UTF-8 in a piece of a [Reader]'s text, and reads the other bytes as Windows-1252.
func ToUTF8(piece []byte) []byte {
	if utf8.Valid(piece) {
		return piece
	}
	text := make([]byte, 0, len(piece)+len(piece)/8)
	for i := validLength(piece); i < len(piece); i = validLength(piece) {
		text = append(text, piece[:i]...)
		text = utf8.AppendRune(text, charmap.Windows1252.DecodeByte(piece[i]))
		piece = piece[i+1:]
	}
	return append(text, piece...)
}

// validLength returns how many of the first bytes are valid UTF-8.
func validLength(b []byte) int {
	for i := 0; i < len(b); {
		r, size := utf8.DecodeRune(b[i:])
		if r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
	return len(b)
}

// IsASCII reports whether b means the same in UTF-8 and in Windows-1252.
func IsASCII(b []byte) bool {
	for ; len(b) >= 8; b = b[8:] {
		if binary.LittleEndian.Uint64(b)&0x8080808080808080 != 0 {
			return false
		}
	}
	return !slices.ContainsFunc(b, func(c byte) bool { return c >= utf8.RuneSelf })
}
