package querylog

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

func newCSV(in io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(in)
	r.Comma, r.ReuseRecord, r.FieldsPerRecord, r.TrimLeadingSpace = separator, true, -1, separator != '\t'
	return r
}

// findHeader looks in the first lines for a row that names a query column, and returns how many lines precede it.
func findHeader(head []byte) (separator rune, skip int, ok bool) {
	for line := range bytes.Lines(head) {
		for _, separator := range ",\t;|" {
			names, _ := newCSV(bytes.NewReader(line), separator).Read()
			for _, name := range names {
				if f := fieldNamed(name); f == fieldSQL || f == fieldDirect || f == fieldBase {
					return separator, skip, true
				}
			}
		}
		if skip++; skip > 10 {
			break
		}
	}
	return 0, 0, false
}

// eachRow calls f with each row and the line that it starts on.
func eachRow(r *csv.Reader, skipped int, f func(row []string, line int) error) error {
	for {
		row, err := r.Read()
		var syntax *csv.ParseError
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.As(err, &syntax):
			return &lineError{skipped + syntax.StartLine, syntax.Err}
		case err != nil:
			return err
		}
		line, _ := r.FieldPos(0)
		if err := f(row, skipped+line); err != nil {
			return &lineError{skipped + line, err}
		}
	}
}

func readTable(in *bufio.Reader, separator rune, skip int, add func(Entry)) error {
	for range skip {
		if _, err := in.ReadString('\n'); err != nil {
			return err
		}
	}
	var columns []field
	return eachRow(newCSV(in, separator), skip, func(row []string, line int) error {
		if columns == nil {
			for _, name := range row {
				columns = append(columns, fieldNamed(name))
			}
			return nil
		}
		if len(row) > len(columns) && strings.Join(row[len(columns):], "") != "" { // part of the query would be lost
			return errors.New("the row has more cells than the header; a query that holds the separator needs quotes")
		}
		var r record
		for i, cell := range row[:min(len(row), len(columns))] {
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
