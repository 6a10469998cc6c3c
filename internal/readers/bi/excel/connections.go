package excel

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/bi/powerquery"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

var (
	escape      = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)
	queryName   = regexp.MustCompile(`(?i)Location=(?:"((?:[^"]|"")*)"|([^;]*))`)
	databaseKey = regexp.MustCompile(`(?i)(?:^|;)\s*(?:database|initial catalog)=([^;]+)`)
)

func unescaped(text string) string {
	return escape.ReplaceAllStringFunc(text, func(code string) string {
		n, _ := strconv.ParseInt(code[2:6], 16, 32)
		return string(rune(n))
	})
}

func (b workbook) queries() (queries []artefact.Query, err error) {
	section, err := b.section()
	uses, ofQueries := b.uses(), map[string][]use{}
	for _, c := range b.parts["xl/connections.xml"].All("connection") {
		properties := cmp.Or(c.First("dbPr"), c.First("extLst", "ext", "connection", "oledbPr"))
		text := properties.Attr("connection")
		switch m := queryName.FindStringSubmatch(text); {
		case properties == nil, text == "Data Model Connection": // text files and the web have none
		case m != nil && strings.Contains(text, "Mashup"):
			name := unescaped(m[1] + m[2])
			if ofQueries[name] = append(ofQueries[name], uses[c.Attr("id")]...); !slices.Contains(section.Names, name) {
				queries = append(queries, b.reader().Lacks(artefact.Connection{}, "the query "+name+" is not there"))
			}
		default:
			connect := func(reads *artefact.Reads) artefact.Table { return b.direct(c, properties, reads) }
			queries = append(queries, b.filled(c.Attr("name"), uses[c.Attr("id")], connect)...)
		}
	}
	for _, name := range section.Names { // which finds those that only feed others
		section.Tracer(&artefact.Reads{}).Query(name)
	}
	for _, name := range section.Names {
		if ofQueries[name] != nil || !section.IsUsed(name) {
			trace := func(reads *artefact.Reads) artefact.Table { return section.Tracer(reads).Query(name) }
			queries = append(queries, b.filled(name, ofQueries[name], trace)...)
		}
	}
	return queries, err
}

// filled returns the queries of each sheet that a connection fills. One that fills none may fill the data model, with all its columns.
func (b workbook) filled(name string, uses []use, source func(*artefact.Reads) artefact.Table) (queries []artefact.Query) {
	if uses == nil {
		uses = []use{{}}
	}
	for _, u := range uses {
		var reads artefact.Reads
		table := source(&reads)
		reads.Run(table.Relations...)
		if u.columns == nil {
			reads.Add(lineage.Select, table.All()...)
		}
		for _, column := range u.columns {
			reads.Add(lineage.Select, table.Column(column)...)
		}
		for _, column := range u.filters {
			reads.Add(lineage.Filter, table.Column(column)...)
		}
		by := b.reader().Part("sheet", u.sheet)
		if u.sheet == "" {
			by = by.Part("query", name)
		}
		queries = append(queries, reads.Queries(by, b.dialect)...)
	}
	return queries
}

// direct returns what a connection through ODBC or OLE DB asks for.
func (b workbook) direct(connection, properties *artefact.Element, reads *artefact.Reads) (all artefact.Table) {
	c := artefact.Connection{Name: connection.Attr("name")}
	if m := databaseKey.FindStringSubmatch(properties.Attr("connection")); m != nil {
		c.Database = m[1]
	}
	written := cmp.Or(properties.Attr("command"), properties.First("dbCommand").Attr("text"))
	command := artefact.InDialect(unescaped(written), b.dialect)
	var tables []string
	for _, table := range properties.All("dbTables", "dbTable") {
		tables = append(tables, table.Attr("name"))
	}
	switch kind := properties.Attr("commandType"); {
	case kind == "3":
		tables = strings.Split(command, ",")
	case kind == "1" || command == "" && tables == nil:
		reads.Lack(c, "the connection "+c.Name+" is to a cube, or names no table")
	case command != "":
		return artefact.TableOf(artefact.QueryIn(c, command))
	}
	for _, written := range tables {
		name := manifests.NameOf(strings.Split(strings.NewReplacer(`"`, "", "`", "").Replace(strings.TrimSpace(written)), ".")...)
		c.Database = cmp.Or(name.Database, c.Database)
		all = all.Beside(artefact.TableOf(artefact.TableIn(c, name.Schema, name.Table, b.dialect)))
	}
	return all
}

var errMashup = errors.New("its Power Query is damaged")

// section returns the workbook's queries. They are in base64: four bytes of version, four of length, and a zip.
func (b workbook) section() (*powerquery.Section, error) {
	section := powerquery.NewSection(b.dialect)
	i := slices.IndexFunc(b.names, func(name string) bool { return b.parts[name].Name == "DataMashup" })
	if i < 0 {
		return section, nil
	}
	data, err := base64.StdEncoding.DecodeString(strings.TrimSpace(b.parts[b.names[i]].Text))
	if err != nil || len(data) < 8 {
		return section, errMashup
	}
	packed := data[8:][:min(int(binary.LittleEndian.Uint32(data[4:])), len(data)-8)]
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return section, errMashup
	}
	text, err := artefact.File{Open: func() (io.ReadCloser, error) { return archive.Open("Formulas/Section1.m") }}.Text()
	if err != nil {
		return section, errMashup
	}
	return section, section.DefineAll(text)
}
