package excelfile

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/feedgate/feedgate/internal/delivery/cells"
	"github.com/feedgate/feedgate/internal/delivery/format"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// maxUnzipped bounds the parts of a workbook, however large it is.
const maxUnzipped = 2 << 30

// A workbook is all but the sheets' own cells.
type workbook struct {
	file  format.File
	parts map[string]*zip.File // by their names in lower case
	links map[string]string    // the workbook's own parts, by id and by kind

	Properties struct {
		From1904 string `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`

	dateStyles []bool // whether each style shows a date
	strings    sharedStrings
}

func openWorkbook(file format.File) (*workbook, error) {
	archive, err := zip.NewReader(file.Bytes, file.Bytes.Size())
	if err != nil {
		return nil, file.Errorf(0, "this is an old or encrypted Excel workbook").Try("save it as .xlsx or CSV, without a password")
	}
	b := &workbook{file: file, parts: map[string]*zip.File{}}
	room := uint64(min(format.MaxUnpacked(file.Bytes.Size()), maxUnzipped))
	for _, part := range archive.File {
		b.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
		if part.UncompressedSize64 > room {
			return nil, file.Errorf(0, "the workbook unpacks to more than %d times its size, or 2 GiB", format.MaxExpansion).
				Try("save it as CSV")
		}
		room -= part.UncompressedSize64
	}
	top, err := b.linksOf("")
	main := top["officeDocument"]
	if err == nil && !strings.HasSuffix(main, "workbook.xml") && !strings.HasPrefix(main, "xl/") || strings.HasSuffix(main, ".bin") {
		return nil, file.Errorf(0, "this is an Office file, but not an .xlsx workbook").Try("save it as .xlsx or CSV")
	}
	if err == nil {
		b.links, err = b.linksOf(main)
	}
	if err == nil {
		err = errors.Join(b.decode(main, func(d *xml.Decoder) error { return d.Decode(b) }), b.readStyles(), b.readStrings())
	}
	return b, b.damaged(0, err)
}

func (b *workbook) damaged(line int, err error) error {
	if err == nil || problem.Hint(err) != "" {
		return err
	}
	return b.file.Errorf(line, "the workbook is damaged: %s", words.OneLine(err.Error())).Try(cells.AskAgain)
}

func (b *workbook) open(name string) (io.ReadCloser, error) {
	part := b.parts[name]
	if part == nil {
		return nil, fmt.Errorf("it lacks the part %q", name)
	}
	return part.Open()
}

func (b *workbook) decode(name string, read func(*xml.Decoder) error) error {
	part, err := b.open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	return read(newDecoder(part))
}

func newDecoder(part io.Reader) *xml.Decoder {
	d := xml.NewDecoder(bufio.NewReaderSize(part, 1<<16))
	d.CharsetReader = charset.NewReaderLabel
	return d
}

// linksOf returns the parts that one refers to, by id and by the last word of their kind.
func (b *workbook) linksOf(name string) (map[string]string, error) {
	var all struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Kind   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	folder, base := path.Split(name)
	err := b.decode(folder+"_rels/"+base+".rels", func(d *xml.Decoder) error { return d.Decode(&all) })
	links := map[string]string{}
	for _, l := range all.Links {
		target, isAbsolute := strings.CutPrefix(strings.ToLower(l.Target), "/")
		if !isAbsolute {
			target = path.Join(folder, target)
		}
		links[l.ID], links[path.Base(l.Kind)] = target, target
	}
	return links, err
}

// otherSheets names the visible ones.
func (b *workbook) otherSheets(than string) (names []string) {
	for _, s := range b.Sheets {
		if s.Name != than && isVisible(s.State) {
			names = append(names, strconv.Quote(s.Name))
		}
	}
	return names
}

func isVisible(state string) bool { return state == "" || state == "visible" }

func (b *workbook) openSheet() (*sheet, error) {
	pinned := b.file.Pinned.Sheet
	var names []string
	for _, s := range b.Sheets {
		if pinned == "" && isVisible(s.State) || strings.EqualFold(s.Name, pinned) {
			part, err := b.open(b.links[s.Link])
			return &sheet{book: b, name: s.Name, part: b.links[s.Link], Closer: part, decoder: newDecoder(part)}, b.damaged(0, err)
		}
		names = append(names, s.Name)
	}
	return nil, b.file.Errorf(0, "the workbook has no sheet %q", pinned).Try("%s", problem.Suggest(pinned, names))
}
