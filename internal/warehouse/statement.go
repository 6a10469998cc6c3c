package warehouse

import (
	"context"
	"log/slog"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/sql/script"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// send is the way of every statement to the server. It counts it, marks it, has run send it, and logs it.
// The mark lets the gate know its own in a query log, and comes last because a server may strip leading comments.
func (d *DB) send(ctx context.Context, statement string, run func(marked string) error) error {
	d.queries.Add(1)
	marked := statement + " /* " + querylog.Marker + " */"
	if !d.log.Enabled(ctx, slog.LevelDebug) {
		return run(marked)
	}
	start := time.Now()
	err := run(marked)
	took := time.Since(start)
	d.log.LogAttrs(ctx, slog.LevelDebug, "statement",
		slog.String("connection", d.Name),
		slog.String("sql", words.Cut(withoutValues(statement, d.Dialect), maxLoggedSQL)),
		slog.Duration("took", took),
		slog.Bool("failed", err != nil)) // and not why, since a driver's error may quote a value
	return err
}

// maxLoggedSQL is in characters. A check of a wide table runs to many thousands.
const maxLoggedSQL = 2000

// sqlToken finds a quoted name, a run of quote marks, a number, a word, or a dollar sign.
var sqlToken = regexp.MustCompile(`"(?:[^"]|"")*"|` + "`(?:[^`]|``)*`" + `|'+|\d[\w.]*|[\pL_][\pL\pN_$]*|\$`)

// withoutValues returns a statement on one line, with no comments, and with ? for each literal.
//
// [script.Normalize] keeps the literals that may decide what is read, as after ORDER BY. In a feed's where
// those may be values too, so every number goes, and the statement ends at a string that was kept.
func withoutValues(statement string, d manifests.Dialect) string {
	rest := string(script.Normalize(nil, statement, dialect.Of(d)))
	nameQuote := d.Quote("")[0]
	var out strings.Builder
	for {
		span := sqlToken.FindStringIndex(rest)
		if span == nil {
			return out.String() + rest
		}
		token := rest[span[0]:span[1]]
		isLiteral := token == "''" || unicode.IsDigit(rune(token[0]))
		opensString := token[0] != nameQuote && strings.ContainsAny(token[:1], "'\"`$")
		out.WriteString(rest[:span[0]])
		switch {
		case isLiteral:
			out.WriteString("?")
		case opensString:
			return out.String() + "…"
		default:
			out.WriteString(token)
		}
		rest = rest[span[1]:]
	}
}
