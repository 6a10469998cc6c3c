package querylog

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/csvlayout"
	"github.com/feedgate/feedgate/internal/textfile"
)

// titleRows is how many rows may stand above the header of an export.
const titleRows = 10

// sniffTable looks at the top of a log for a header that names a query column.
func sniffTable(head []byte) (csvlayout.Layout, bool) {
	namesQuery := func(name string) bool { return fieldNamed(name).holdsQuery() }
	return csvlayout.Sniff(head, csvlayout.Search{
		Separators: ",\t;|",
		Rows:       titleRows + 1,
		Header:     csvlayout.FirstRow(func(names []string) bool { return slices.ContainsFunc(names, namesQuery) }),
	})
}

func readTable(in *textfile.Reader, layout csvlayout.Layout, add func(Entry)) error {
	_, _ = in.Discard(layout.Header.Start) // which is in the buffer
	var columns []field
	return eachRow(csvlayout.NewReader(in, layout.Separator), layout.Header.Line-1, func(row []string, line int) error {
		if columns == nil {
			for _, name := range row {
				columns = append(columns, fieldNamed(name))
			}
			return nil
		}
		width := min(len(row), len(columns))
		if strings.Join(row[width:], "") != "" { // part of the query would be lost
			return errors.New("the row has more cells than the header; a query that holds the separator needs quotes")
		}
		var r record
		for i, cell := range row[:width] {
			if r[columns[i]] == "" {
				r[columns[i]] = cell
			}
		}
		if e := r.entry(line); e.SQL != "" {
			add(e)
		}
		return nil
	})
}

// eachRow calls f with each row and the line that it starts on.
func eachRow(r *csv.Reader, skippedLines int, f func(row []string, line int) error) error {
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			return &lineError{skippedLines + syntax.StartLine, syntax.Err}
		}
		if err != nil {
			return err
		}
		line, _ := r.FieldPos(0)
		line += skippedLines
		if err := f(row, line); err != nil {
			return &lineError{line, err}
		}
	}
}
