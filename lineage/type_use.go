package lineage

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v5"
)

// noteTypeUse marks the hits from start on, unless their own type no longer reaches this far.
func (w *walker) noteTypeUse(start int, how How) {
	for i := start; i < len(w.hits); i++ {
		if !w.hits[i].isCast {
			w.hits[i].in |= how
		}
	}
}

// settleType notes that the hits from start on have been given a type that does not depend on theirs.
func (w *walker) settleType(start int) {
	for i := start; i < len(w.hits); i++ {
		w.hits[i].isCast = true
	}
}

func (w *walker) noteCast(start int, to string) {
	to, _, _ = strings.Cut(strings.ToLower(to), "[") // an array's elements are cast alike
	if strings.Contains(to, "char") || to == "text" || to == "string" {
		w.noteTypeUse(start, InText)
	}
	w.settleType(start)
}

func (w *walker) noteOperator(start int, e *pg.A_Expr) {
	hasFraction := e.Lexpr.GetAConst().GetFval() != nil || e.Rexpr.GetAConst().GetFval() != nil
	switch operator := lastName(e.Name); {
	case operator == "||":
		w.noteTypeUse(start, InText)
	case hasFraction: // as in n * 1.0
		w.settleType(start)
	case operator == "/":
		w.noteTypeUse(start, InDivision)
	}
}

func (w *walker) noteFunction(start int, name string) {
	switch {
	case name == "sum":
		w.noteTypeUse(start, InSum)
	case name == "count", name == "avg":
		w.settleType(start)
	case strings.Contains(name, "concat"), strings.Contains(name, "json"), name == "format", name == "to_varchar", name == "listagg":
		w.noteTypeUse(start, InText)
	}
}
