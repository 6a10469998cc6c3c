// Package textfile reads text as people's editors save it: UTF-8 or UTF-16, with or without a
// byte-order mark, or Windows-1252.
package textfile

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/feedgate/feedgate/internal/problem"
)

// Read returns the contents of a file as by [Decode].
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", problem.File(path, err)
	}
	return Decode(data), nil
}

// Decode returns data as UTF-8 with "\n" for line ends and no byte-order mark.
func Decode(data []byte) string {
	enc := UTF16(data)
	if enc == nil && !utf8.Valid(data) {
		enc = charmap.Windows1252
	}
	if enc != nil {
		data, _ = enc.NewDecoder().Bytes(data) // these decoders replace what they cannot read
	}
	s := strings.ReplaceAll(string(data), "\ufeff", "") // joining files leaves marks in the middle too
	if strings.Contains(s, "\r") {
		s = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(s)
	}
	return s
}

// UTF16 returns the encoding of text that starts with head, or nil if it is not UTF-16.
func UTF16(head []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}), asciiPairs(head, 0):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}), asciiPairs(head, 1):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// asciiPairs reports whether most of the first pairs of bytes are a character at offset and a zero beside it.
func asciiPairs(head []byte, offset int) bool {
	pairs, ascii := min(len(head)/2, 64), 0
	for i := range pairs {
		if head[2*i+offset] >= '\t' && head[2*i+1-offset] == 0 {
			ascii++
		}
	}
	return pairs >= 2 && ascii*3 > pairs*2
}

// Position returns the line and the column, both from 1, of a byte offset.
func Position(text string, offset int) (line, column int) {
	before := text[:min(offset, len(text))]
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
}

// EndsLinesWithReturns reports whether the text that starts with head ends its lines in a bare carriage return.
// It may still have newlines, within quoted cells.
func EndsLinesWithReturns(head []byte) bool {
	returns := bytes.Count(head, []byte("\r"))
	return !bytes.Contains(head, []byte("\r\n")) && (returns > bytes.Count(head, []byte("\n")) || returns > 0 && head[bytes.IndexAny(head, "\r\n")] == '\r')
}

// NewlinesForReturns reads text whose lines end in a bare carriage return, as old Macs save it.
func NewlinesForReturns(r io.Reader) io.Reader { return returns{r} }

type returns struct{ io.Reader }

func (r returns) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, c := range p[:n] {
		if c == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}

// Replace writes a file in one step, so that a crash leaves the old one.
func Replace(name string, data []byte) error {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() { // such as /dev/stdout
		return os.WriteFile(name, data, mode)
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if info, err := os.Stat(name); err == nil {
		mode = info.Mode().Perm()
	}
	err := os.MkdirAll(filepath.Dir(name), 0o755)
	if err == nil {
		err = os.WriteFile(name+".new", data, mode)
	}
	if err == nil {
		err = os.Rename(name+".new", name)
	}
	if err != nil {
		return problem.At(name, "cannot be written: %w", err).Try("check the folder's permissions and free space")
	}
	return nil
}
