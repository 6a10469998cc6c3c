package excelfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// sharedStrings are the texts that cells refer to by number. They are kept end to end, since a string of its own would double each.
type sharedStrings struct {
	text strings.Builder
	ends []uint32
}

func (s *sharedStrings) at(n int) (string, error) {
	if n < 0 || n >= len(s.ends) {
		return "", fmt.Errorf("it has no shared string %d", n)
	}
	start := uint32(0)
	if n > 0 {
		start = s.ends[n-1]
	}
	return s.text.String()[start:s.ends[n]], nil
}

func (b *workbook) readStrings() error {
	if b.parts[b.links["sharedStrings"]] == nil { // a cell that needs one will say so
		return nil
	}
	return b.decode(b.links["sharedStrings"], func(d *xml.Decoder) error {
		var text []byte
		for {
			token, err := d.RawToken()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
				text, err = readText(d, text[:0], "si")
				b.strings.text.WriteString(unescaped(text))
				b.strings.ends = append(b.strings.ends, uint32(b.strings.text.Len()))
			}
			if err != nil {
				return err
			}
		}
	})
}

// readText reads to the end of a string or a cell, and adds its value to text. A formula and a guide to pronunciation are no part of that.
func readText(d *xml.Decoder, text []byte, element string) ([]byte, error) {
	inValue, inGuide := false, false
	for {
		token, err := d.RawToken()
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		switch t := token.(type) {
		case xml.StartElement:
			inValue, inGuide = t.Name.Local == "t" || t.Name.Local == "v", inGuide || t.Name.Local == "rPh"
		case xml.CharData:
			if inValue && !inGuide {
				text = append(text, t...)
			}
		case xml.EndElement:
			if t.Name.Local == element {
				return text, nil
			}
			inValue, inGuide = false, inGuide && t.Name.Local != "rPh"
		}
		if err != nil {
			return nil, err
		}
	}
}

var escape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescaped undoes the spelling of what XML cannot hold, such as _x000D_.
func unescaped(text []byte) string {
	if !bytes.Contains(text, []byte("_x")) {
		return string(text)
	}
	return escape.ReplaceAllStringFunc(string(text), func(code string) string {
		n, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(n))
	})
}
