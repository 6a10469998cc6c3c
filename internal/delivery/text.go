package delivery

import (
	"bufio"
	"bytes"
	"errors"
	"regexp"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/textfile"
)

var markup = regexp.MustCompile(`(?i)^<(!doctype|\?xml|!--|html|head|body|title|meta|div|h1|error|table|script)\b`)

// openText decodes a file, and refuses one that is plainly not data.
func openText(in *bufio.Reader, origin cells.Origin, pinnedEncoding string) (*textfile.Reader, error) {
	text, err := textfile.NewReader(in, pinnedEncoding)
	if errors.Is(err, textfile.ErrUnknownEncoding) {
		return nil, origin.Errorf(0, "the policy names the unknown encoding %q", pinnedEncoding).
			Try(`write "utf-8", "utf-16" or "windows-1252"`)
	}
	if err != nil {
		return nil, origin.ReadError(0, err)
	}
	start := bytes.TrimSpace(text.Head)
	switch {
	case len(start) == 0 && len(text.Head) < headSize:
		return nil, origin.Errorf(1, "the file is empty").Try(cells.AskAgain)
	case isBinary(text.Head):
		return nil, origin.Errorf(1, "this is a binary file, and not Parquet, Excel or gzip").Try(cells.AskAgain)
	case markup.Match(start):
		return nil, origin.Errorf(1, "this is an HTML or XML page, not data").
			Try("look at it: a failed download often saves an error page")
	}
	return text, nil
}

func isBinary(head []byte) bool {
	head = head[:min(len(head), 4096)]
	controls := 0
	for _, c := range head {
		if c < '\t' || '\r' < c && c < 0x1a {
			controls++
		}
	}
	return bytes.HasPrefix(head, []byte("%PDF-")) || controls*50 > len(head)
}
