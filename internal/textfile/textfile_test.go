package textfile_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/textfile"
)

const text = "city,fee\nZürich,€5\n"

// asSaved is the text as editors save it.
func asSaved(t *testing.T) map[string]string {
	in := func(e encoding.Encoding) string {
		encoded, err := e.NewEncoder().String(text)
		testbed.Check(t, err)
		return encoded
	}
	return map[string]string{
		"UTF-8":               text,
		"with a mark":         "\ufeff" + text,
		"old Mac":             strings.ReplaceAll(text, "\n", "\r"),
		"Windows-1252":        in(charmap.Windows1252),
		"UTF-16":              in(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16 with no mark": in(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
	}
}

func TestAFileAndAStreamGiveTheSameText(t *testing.T) {
	for name, data := range asSaved(t) {
		t.Run(name, func(t *testing.T) {
			testbed.Want(t, textfile.Decode([]byte(data)), text)
			r, err := textfile.NewReader(bufio.NewReader(strings.NewReader(data)), "")
			testbed.Check(t, err)
			streamed, err := io.ReadAll(r)
			testbed.Check(t, err)
			testbed.Want(t, string(textfile.ToUTF8(streamed)), text)
		})
	}
}

func TestAPinnedEncodingIsHeldTo(t *testing.T) {
	r, err := textfile.NewReader(bufio.NewReader(strings.NewReader("")), "utf-8")
	testbed.Check(t, err)
	piece, ok := r.DecodePiece([]byte("Z\xfcrich"))
	testbed.Want(t, fmt.Sprintf("%s %t", piece.Text, ok), "Z false")
	_, err = textfile.NewReader(bufio.NewReader(strings.NewReader("")), "utf-9")
	testbed.Want(t, err, "unknown encoding")
}

func TestReplaceKeepsALinkAndAMode(t *testing.T) {
	testbed.InFolder(t, "-- real --\nold")
	testbed.Check(t, errors.Join(os.Chmod("real", 0o600), os.Symlink("real", "link")))
	testbed.Check(t, textfile.Replace("link", []byte("new")))
	info, err := os.Stat("real")
	testbed.Check(t, err)
	testbed.Want(t, fmt.Sprint(info.Mode(), info.Size()), "-rw------- 3")
}

func TestAStrayByteLeavesTheRestAsItIs(t *testing.T) {
	testbed.Want(t, textfile.Decode([]byte("-- caf\xe9\nSELECT größe FROM t")), "-- café\nSELECT größe FROM t")
}
