package lineage

import (
	"cmp"
	"fmt"

	"github.com/feedgate/feedgate/internal/sql/parse"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/manifests"
)

// A job is one statement, and then what became of it.
type job struct {
	script.Step
	doc          *document
	path         [][]string
	title, owner string
	target       manifests.Name // what it defines or writes to
	copyOf       []string       // the table whose columns the target has, if that is all that the job is about
	routine      *routine       // that it is part of
	parent       *job           // in whose string it was found
	quoted       []*job         // that were found in its strings

	tree   *parse.Tree
	syntax *parse.Error

	started bool
	reads   []read
	gap     *gap
	output  *relation // kept only for a definition
	entry   *entry    // that it defines
}

type gap struct {
	script.Place
	reason string
}

// parse turns a fault in the parser into a syntax error, for the same reason as [resolver.resolveOrRecover].
func (j *job) parse() {
	defer func() {
		if fault := recover(); fault != nil {
			j.syntax = &parse.Error{Reason: fmt.Sprint(faultPrefix, fault)}
		}
	}()
	if j.tree == nil && j.syntax == nil && j.Unreadable == "" && j.copyOf == nil {
		j.tree, j.syntax = j.Parse()
	}
}

// run resolves the statement.
func (j *job) run(cat *catalog) {
	j.started = true
	r := newResolver(cat, j)
	output := r.resolveOrRecover()
	if r.failure != nil {
		output = r.assumeTheWorst(output)
	}
	if j.tree != nil {
		j.tree.Release()
	}
	j.keepResult(r)
	if j.entry == nil {
		return
	}
	j.output = new(*output)
	for _, inner := range j.quoted {
		j.output.rows = union(j.output.rows, cat.usesOf(inner))
	}
}

// keepResult keeps what the resolver found, and lets go of the tree.
func (j *job) keepResult(r *resolver) {
	j.reads = r.finish()
	j.tree = nil
	isProse := j.Guessed && len(j.reads) == 0 // a string that only starts as SQL does
	if fault := cmp.Or(r.failure, r.doubt); fault != nil && !isProse {
		j.gap = &gap{j.After(j.Text[:min(fault.Offset, len(j.Text))]), fault.Reason}
	}
}

// faultPrefix starts the reason for a gap that is this package's own fault.
const faultPrefix = "internal error: "

// resolveOrRecover turns a fault in this package into a gap, so that one odd statement cannot stop the gate.
func (r *resolver) resolveOrRecover() (output *relation) {
	defer func() {
		if fault := recover(); fault != nil {
			r.failure = &parse.Error{Reason: fmt.Sprint(faultPrefix, fault)}
			output = nil
		}
	}()
	j := r.job
	j.parse()
	r.tree = j.tree
	switch {
	case j.copyOf != nil:
		return r.copied()
	case j.Unreadable != "":
		r.failure = &parse.Error{Reason: j.Unreadable}
	case j.syntax != nil:
		r.failure = j.syntax
	default:
		r.resolved = make([]bool, len(j.Text)+1)
		r.locals = r.unitScope()
		output = r.topLevel(r.tree.Root)
		r.audit()
	}
	return output
}
