package sqlparse

import "fmt"

// The C parser recurses once per link of a chain, and a stack overflow there kills the process.
// These bounds are far below where that happens and far above any report.
const (
	maxBytes   = 4 << 20
	maxNesting = 400
	maxDepth   = 4000
)

// A level is one pair of brackets, or one CASE.
type level struct {
	isCase  bool
	between bool // the next AND belongs to BETWEEN
	links   int  // set operations and joins, which commas do not end
	run     int  // words and operators in the current expression
	inner   int  // the deepest level inside the current expression
	deepest int  // of the expressions already ended
}

func (l *level) endExpression() {
	l.deepest = max(l.deepest, l.run+l.inner)
	l.run, l.inner = 0, 0
}

// checkLimits bounds from above the depth of the tree that the parser would build.
func checkLimits(ts []token) *Error {
	stack := []level{{}}
	pop := func() {
		top := stack[len(stack)-1]
		top.endExpression()
		stack = stack[:len(stack)-1]
		parent := &stack[len(stack)-1]
		parent.inner = max(parent.inner, top.links+top.deepest+1)
	}
	for _, t := range ts {
		top := &stack[len(stack)-1]
		switch t.key {
		case "":
		case "(", "[", "{", "case":
			top.run++
			if stack = append(stack, level{isCase: t.key == "case"}); len(stack) > maxNesting {
				return &Error{t.pos, fmt.Sprintf("nested more than %d deep", maxNesting)}
			}
		case ")", "]", "}", "end":
			for t.key != "end" && stack[len(stack)-1].isCase {
				pop()
			}
			if len(stack) > 1 && (t.key != "end" || top.isCase) {
				pop()
			}
		case "union", "intersect", "except", "minus", "join", "pivot", "unpivot", "match_recognize":
			top.links++
			top.endExpression()
		case "between":
			top.between = true
			top.run++
		case ",", "and", "or", "when", "then":
			if !top.between {
				top.endExpression()
			}
			top.between = false
		default:
			top.run++
		}
	}
	for len(stack) > 1 {
		pop()
	}
	if stack[0].endExpression(); stack[0].links+stack[0].deepest > maxDepth {
		return &Error{0, fmt.Sprintf("a chain of operators, joins or set operations is more than %d long", maxDepth)}
	}
	return nil
}
