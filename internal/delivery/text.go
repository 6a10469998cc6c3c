package delivery

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/textfile"
)

var markup = regexp.MustCompile(`(?i)^<(!doctype|\?xml|!--|html|head|body|title|meta|div|h1|error|table|script)\b`)

// openText decodes a file, and refuses one that is plainly not data.
func openText(in *bufio.Reader, origin cells.Origin, pinned config.FileOptions) (*textfile.Reader, error) {
	text, err := textfile.NewReader(in, pinned.Encoding)
	if errors.Is(err, textfile.ErrUnknownEncoding) {
		return nil, origin.Errorf(0, "the policy names the unknown encoding %q", pinned.Encoding).
			Try(`write "utf-8", "utf-16" or "windows-1252"`)
	}
	if err != nil {
		return nil, origin.ReadError(0, err)
	}
	start := bytes.TrimSpace(text.Head)
	switch {
	case len(start) == 0 && len(text.Head) < headSize:
		return nil, origin.Errorf(1, "the file is empty").Try(cells.AskAgain)
	case isTar(text.Head):
		return nil, origin.Errorf(1, "this is a tar archive").Try("unpack it, and name the file; or give the parts of one table as a glob")
	case isBinary(text.Head, pinned.Separator):
		return nil, origin.Errorf(1, "this is a binary file, and not Parquet, Excel, gzip, zip or zstd").Try(cells.AskAgain)
	case sqlDump.Match(start[:min(len(start), 4096)]):
		return nil, origin.Errorf(1, "this is SQL, not data").Try("to compare it as DDL, give it to diff under a name that ends in .sql")
	case markup.Match(start):
		return nil, origin.Errorf(1, "this is an HTML or XML page, not data").
			Try("look at it: a failed download often saves an error page")
	}
	return text, nil
}

// sqlDump matches the banners of the usual tools, or a first statement after any comments.
var sqlDump = regexp.MustCompile(`(?is)^((--[^\n]*|/\*.*?\*/;?)\s*)*(` +
	`--[^\n]*\b(database (cluster )?|mysql |mariadb )dump\b|` +
	`create\s+(or\s+replace\s+)?(table|database|schema|type|extension|view)\s+[^,\n]*[(;]|` +
	`(insert\s+into|drop\s+table)\s+[^,\n]*[(;]|pragma\s+\w+\s*=|begin(\s+transaction)?;|set\s+\w+\s*=[^,\n]*;)`)

func isTar(head []byte) bool {
	return len(head) > 263 && string(head[257:262]) == "ustar" && head[262] <= ' '
}

// isBinary does not count the controls that may be separators.
func isBinary(head []byte, separator string) bool {
	head = head[:min(len(head), 4096)]
	controls := 0
	for _, c := range head {
		isControl := c < '\t' || '\r' < c && c < 0x1a
		if isControl && c != csvlayout.HiveSeparator && string(c) != separator {
			controls++
		}
	}
	return bytes.HasPrefix(head, []byte("%PDF-")) || controls*50 > len(head)
}
