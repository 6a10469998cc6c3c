package excelfile

import (
	"encoding/xml"
	"math"
	"regexp"
	"strings"
	"time"
)

// A date is a number in a style that shows it as one.
func (b *workbook) readStyles() error {
	if b.parts[b.links["styles"]] == nil {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []numberFormat `xml:"numFmts>numFmt"`
		Cells  []numberFormat `xml:"cellXfs>xf"`
	}
	err := b.decode(b.links["styles"], func(d *xml.Decoder) error { return d.Decode(&styles) })
	codes := map[int]string{}
	for _, f := range styles.Custom {
		codes[f.ID] = f.Code
	}
	for _, style := range styles.Cells {
		b.dateStyles = append(b.dateStyles, showsDate(style.ID, codes[style.ID]))
	}
	return err
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

func showsDate(id int, code string) bool {
	if code != "" {
		return strings.ContainsAny(strings.ToLower(formatLiterals.ReplaceAllString(code, "")), "ydhs")
	}
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || 45 <= id && id <= 47 || 50 <= id && id <= 58 // of the built-in formats
}

// lastDay is the end of the year 9999.
const lastDay = 2_958_466

// date spells a count of days. Less than one is a time of day.
func (b *workbook) date(days float64) string {
	start := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case b.Properties.From1904 == "1" || b.Properties.From1904 == "true":
		start = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	case days < 61: // Excel has a 29 February 1900
		start = start.AddDate(0, 0, 1)
	}
	t := time.Unix(start.Unix()+int64(math.Round(days*86400)), 0).UTC()
	if days < 1 {
		return t.Format(time.TimeOnly)
	}
	return t.Format(time.DateTime)
}
