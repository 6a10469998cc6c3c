package lineage

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/parallel"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// Resolve works out what each source reads. It uses all cores, and equal input gives an equal list.
// A source in a dialect that it does not know is a gap.
func Resolve(c Catalog, sources []Source) *List {
	cat, docs := resolveAll(c, sources)
	return assemble(cat, sources, docs)
}

// resolveAll returns each source's document.
func resolveAll(c Catalog, sources []Source) (*catalog, []*document) {
	cat := newCatalog(c)
	docs, distinct := distinctDocuments(sources)
	parallel.For(len(distinct), func(i int) { distinct[i].split(c) })

	routines := cat.addRoutines(distinct)
	var defining, reading []*job
	for _, doc := range distinct {
		for _, j := range doc.jobs {
			if cat.define(j) || j.routine != nil || j.parent != nil {
				defining = append(defining, j)
			} else {
				reading = append(reading, j)
			}
		}
	}
	// Definitions and routines depend on each other, so they resolve one at a time; after that the catalogue is only read.
	parallel.For(len(defining), func(i int) { defining[i].parse() })
	for _, e := range cat.entries {
		cat.relation(e)
	}
	for _, rt := range routines {
		cat.routineUses(rt)
	}
	for _, j := range defining {
		cat.resolve(j)
	}
	// Trees are short-lived and little else is, so the collector would run all the time. Memory that is never touched spaces it out.
	defer runtime.KeepAlive(make([]byte, min(6*sizeOfSQL(reading), 24<<20)))
	parallel.For(len(reading), func(i int) { reading[i].run(cat) })
	return cat, docs
}

func sizeOfSQL(jobs []*job) (bytes int) {
	for _, j := range jobs {
		bytes += len(j.Text)
	}
	return bytes
}

// distinctDocuments gives each source its document. Sources with the same SQL in the same setting share one.
func distinctDocuments(sources []Source) (bySource, distinct []*document) {
	first := make(map[string]*document, len(sources))
	bySource = make([]*document, len(sources))
	for i := range sources {
		src := &sources[i]
		s := first[src.SQL]
		for s != nil && !sameSetting(s.Source, src) {
			s = s.sameSQL
		}
		if s == nil {
			s = &document{Source: src, sameSQL: first[src.SQL]}
			first[src.SQL] = s
			distinct = append(distinct, s)
		}
		bySource[i] = s
	}
	return bySource, distinct
}

func sameSetting(a, b *Source) bool {
	return a.Builds == b.Builds && a.Dialect == b.Dialect && a.Unreadable == b.Unreadable && a.Generated == b.Generated &&
		slices.Equal(a.SearchPath, b.SearchPath)
}

// An assembler merges the statements' reads into one reference for each consumer and column.
type assembler struct {
	list      List
	consumers map[consumerKey]int
	runs      [][]run // for each consumer
}

type consumerKey struct {
	kind       Kind
	name, file string
}

// A run is a statement as one source has it.
type run struct {
	source *Source
	job    *job
}

func assemble(cat *catalog, sources []Source, docs []*document) *List {
	a := assembler{consumers: map[consumerKey]int{}}
	for i := range sources {
		for _, j := range docs[i].jobs {
			if j.copyOf == nil {
				a.add(run{&sources[i], j})
			}
		}
	}
	readers := a.roomForReaders(cat.columns)
	for i, consumer := range a.list.Consumers {
		for _, r := range a.runs[i] {
			for _, read := range r.job.reads {
				ref := Reference{consumer, read.roles, read.how, !read.unsure, read.via.names(), r.source.File, r.source.lineOf(read.line),
					read.allFields()}
				readers[read.column] = merge(readers[read.column], ref)
			}
			if g := r.job.gap; g != nil {
				a.addGap(consumer, r.source, g)
			}
		}
	}
	for _, e := range cat.entries {
		if e.base == nil {
			continue
		}
		use := TableUse{Name: e.name, Readers: readers[e.id], Columns: make([]ColumnUse, len(e.columns))}
		for i, name := range e.columns {
			use.Columns[i] = ColumnUse{name, readers[int(e.id)+1+i]}
		}
		use.addPathReaders()
		a.list.Tables = append(a.list.Tables, use)
	}
	return &a.list
}

// roomForReaders sizes each column's list, since growing them is much of the work that is left for one core.
func (a *assembler) roomForReaders(columns int) [][]Reference {
	counts := make([]int, columns)
	lastReader := make([]int, columns)
	for i, runs := range a.runs {
		for _, r := range runs {
			for _, read := range r.job.reads {
				if lastReader[read.column] != i+1 {
					lastReader[read.column] = i + 1
					counts[read.column]++
				}
			}
		}
	}
	readers := make([][]Reference, columns)
	for column, n := range counts {
		readers[column] = slices.Grow(readers[column], n)
	}
	return readers
}

// lineOf turns a line of the SQL into one of its file.
func (s *Source) lineOf(line int) int {
	if s.Generated {
		return s.Line
	}
	return max(s.Line-1, 0) + line
}

// addGap lists once a gap that several readings of a template share, or several of the queries that stand for one consumer.
func (a *assembler) addGap(c *Consumer, source *Source, found *gap) {
	g := Gap{c.Name, fmt.Sprintf("%s:%d:%d", source.File, source.lineOf(found.Line), max(found.Column, 1)), found.reason}
	if source.Generated {
		g.At = problem.Line(source.File, source.Line)
	}
	isSame := func(have Gap) bool {
		return have == g || source.Generated && have.Consumer == g.Consumer && have.Reason == g.Reason
	}
	if !slices.ContainsFunc(a.list.Gaps[max(0, len(a.list.Gaps)-32):], isSame) {
		a.list.Gaps = append(a.list.Gaps, g)
	}
}

func (a *assembler) add(r run) {
	c := r.source.Consumer
	key := consumerKey{kind: c.Kind, name: c.Name, file: c.Link}
	if c.Kind == Notebook || c.Kind == Workbook { // of which two in different folders may have one name
		key.file = r.source.File
	}
	if c.Name == "" {
		c = r.job.consumer(r.source.File)
		key = consumerKey{kind: c.Kind, name: c.Name}
		if c.Kind == Report || c.Kind == Extract {
			key = consumerKey{name: c.Name, file: r.source.File}
		}
	}
	i, ok := a.consumers[key]
	if !ok {
		i = len(a.runs)
		a.consumers[key] = i
		a.runs = append(a.runs, nil)
		a.list.Consumers = append(a.list.Consumers, &c)
	}
	if c.Kind == Report { // a file that ends in a query is a report, whatever it builds on the way
		a.list.Consumers[i].Kind = Report
	}
	a.runs[i] = append(a.runs[i], r)
}

// consumer names a statement in a file.
func (j *job) consumer(file string) Consumer {
	if j.parent != nil {
		return j.parent.consumer(file)
	}
	c := Consumer{Name: cmp.Or(j.title, stem(file)), Kind: Extract, Owner: j.owner}
	switch {
	case j.routine != nil:
		c.Name = j.routine.name.String()
		c.Kind = Routine
	case j.Class == script.View && !j.Temporary && j.target != manifests.Name{}:
		c.Name = j.target.String()
		c.Kind = View
	case j.Class == script.Query, j.Unit != nil && j.Depth > 0:
		c.Kind = Report
	}
	return c
}

// merge adds ref to a column's readers. A consumer's statements come together, so it can only repeat the last.
func merge(readers []Reference, ref Reference) []Reference {
	n := len(readers) - 1
	if n < 0 || readers[n].Consumer != ref.Consumer {
		return append(readers, ref)
	}
	kept := readers[n]
	if ref.Certain && !kept.Certain {
		kept, ref = ref, kept
	}
	if kept.Fields != nil || ref.Fields != nil {
		kept.Fields = withFields(kept.fields(), ref.fields())
	}
	kept.Roles |= ref.Roles
	kept.How |= ref.How
	readers[n] = kept
	return readers
}

// stem is a file's name without its folder and its ending.
func stem(file string) string {
	base := path.Base(strings.ReplaceAll(file, `\`, "/"))
	return strings.TrimSuffix(base, path.Ext(base))
}
