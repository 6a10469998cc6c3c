package config

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/problem"
)

// check finds what decoding cannot: keys that are missing, or that disagree.
func (p *Policy) check() error {
	for _, name := range slices.Sorted(maps.Keys(p.Connections)) {
		if c := p.Connections[name]; c.URL.IsZero() && c.Profile == "" {
			return problem.At(p.Place("connections", name), "connection %q has no url", name).Try(`add url = "${WAREHOUSE_URL}"`)
		}
	}
	for _, name := range slices.Concat(p.Lineage.Views, p.Lineage.History) {
		if err := p.checkConnection(name, p.toml.PlaceOf(name)); err != nil {
			return err
		}
	}
	for _, name := range p.FeedNames() {
		if err := p.checkFeed(name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Watch)) {
		if err := p.checkWatch(name); err != nil {
			return err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Alerts)) {
		if err := p.checkDestination(name); err != nil {
			return err
		}
	}
	if to := p.OnCall.EscalateTo; to != "" && p.Alerts[to].Type == "" {
		return problem.At(p.Place("oncall", "escalate_to"), "unknown destination %q", to).Try("%s", problem.Suggest(to, slices.Sorted(maps.Keys(p.Alerts))))
	}
	if m := p.Models; len(m.SQL) > 0 == (m.DBT != "") && len(m.SQL)+len(m.Build)+len(m.Compile) > 0 {
		return problem.At(p.Place("models"), "[models] needs either sql or dbt").Try(`write sql = ["models"], or dbt = "target/manifest.json"`)
	}
	if len(p.Feeds)+len(p.Watch)+len(p.Models.SQL)+len(p.Models.DBT) == 0 {
		return problem.At(p.File, "%w", ErrNoFeeds).Try("add a [feeds.NAME] table, or run feedgate init with a file or a connection")
	}
	return nil
}

// ErrNoFeeds is in the error for a policy that is valid but for having no feeds. The policy is returned with it.
var ErrNoFeeds = errors.New("the policy has no feeds")

func (p *Policy) checkConnection(name, place string) error {
	if _, ok := p.Connections[name]; ok || name == "" {
		return nil
	}
	if len(p.Connections) == 0 {
		return problem.At(place, "unknown connection %q", name).Try("add [connections.%s] with a url", name)
	}
	return problem.At(place, "unknown connection %q", name).Try("%s", problem.Suggest(name, slices.Sorted(maps.Keys(p.Connections))))
}

func (p *Policy) checkFeed(name string) error {
	f := p.Feeds[name]
	bad := func(key, cause, hint string) error {
		return problem.At(p.Place("feeds", name, key), "feed %q %s", name, cause).Try("%s", hint)
	}
	for key, choice := range map[string][]string{
		"loader": {f.Loader, "append", "command"}, "load_by": {f.LoadBy, "name", "position"}, "release": {f.Release, "fixed", "manual"},
	} {
		if choice[0] != "" && !slices.Contains(choice[1:], choice[0]) {
			return bad(key, "has the unknown "+key+` "`+choice[0]+`"`, problem.Suggest(choice[0], choice[1:]))
		}
	}
	switch source := f.Source; {
	case (source.File == "") == (source.Table == ""), source.Table != "" && source.Connection == "":
		return bad("source", "needs one source: a file, or a connection and a table",
			`write source = { file = "in.csv" } or source = { connection = "warehouse", table = "stage.t" }`)
	case f.Target.Connection != "" && f.Target.Table == "":
		return bad("target", "has a target without a table", `add table = "schema.name"`)
	case f.LoadedByAppend() && !f.CanAppend():
		return bad("loader", "cannot be loaded by append, which needs a stage and a target on one connection, and no cursor",
			`give it those, or write loader = "command"`)
	case f.Separator != "" && f.Separator != "tab" && (len(f.Separator) != 1 || f.Separator[0] >= utf8.RuneSelf || strings.ContainsAny(f.Separator, "\"\r\n")):
		return bad("separator", "has a separator that is not one ASCII character", `write ",", ";", "|" or "tab"`)
	case f.HeaderRow < 0 || f.TrailerRows != nil && *f.TrailerRows < 0 || f.MinRows < 0:
		return bad("", "has a negative number of rows", "count header_row from 1, and trailer_rows and min_rows from 0")
	}
	for _, plan := range f.Planned {
		if plan.Column == "" || plan.Change == "" || plan.By == "" || plan.Reason == "" || plan.From == "" || plan.To < plan.From {
			return bad("planned", "has a planned change that is incomplete, or ends before it starts", "give it column, change, from, to, by and reason")
		}
	}
	for column, parent := range f.Parents {
		if !strings.Contains(parent, ".") {
			return bad("parents", "gives "+column+" a parent without a column", `write it as "schema.table.column"`)
		}
	}
	for key, connection := range map[string]string{"source": f.Source.Connection, "target": f.Target.Connection} {
		if _, ok := p.Connections[connection]; !ok && connection != "" {
			return p.checkConnection(connection, p.Place("feeds", name, key))
		}
	}
	return nil
}

func (p *Policy) checkDestination(name string) error {
	d, place := p.Alerts[name], p.Place("alerts", name)
	switch types := []string{"slack", "webhook", "pagerduty", "teams"}; {
	case !slices.Contains(types, d.Type):
		return problem.At(p.Place("alerts", name, "type"), "destination %q has the unknown type %q", name, d.Type).Try("%s", problem.Suggest(d.Type, types))
	case d.Type == "slack" && !d.Token.IsZero():
		if d.Channel == "" {
			return problem.At(place, "destination %q has a token and no channel", name).Try(`add channel = "#data-alerts"`)
		}
	case d.Pages() && slices.ContainsFunc(d.Severities, func(b grader.Band) bool { return b != grader.Stop }), d.Pages() && name == p.OnCall.EscalateTo:
		return problem.At(place, "destination %q pages, and only a Stop may wake anyone", name).Try("send Warnings, escalations and the digest to a channel")
	case d.Pages():
		if d.RoutingKey.IsZero() {
			return problem.At(place, "destination %q has no routing_key", name).Try(`add routing_key = "${PAGERDUTY_KEY}"`)
		}
	case d.URL.IsZero():
		return problem.At(place, "destination %q has no url", name).Try(`add url = "${WEBHOOK_URL}"`)
	}
	return nil
}
