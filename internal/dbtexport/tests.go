package dbtexport

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/locate"
	"github.com/feedgate/feedgate/internal/refs"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

type test struct {
	Arguments arguments  `yaml:"arguments,omitempty"`
	Flat      arguments  `yaml:",inline"`
	Config    testConfig `yaml:"config"`
}

type arguments struct {
	Values []string `yaml:"values,omitempty,flow"`
	To     string   `yaml:"to,omitempty"`
	Field  string   `yaml:"field,omitempty"`
}

type testConfig struct {
	Severity string `yaml:"severity"`
	WarnIf   string `yaml:"warn_if,omitempty"`
	ErrorIf  string `yaml:"error_if,omitempty"`
	FailCalc string `yaml:"fail_calc,omitempty"`
	Where    string `yaml:"where,omitempty"`
}

// counterparts gives each rule's dbt test, and the sum that makes that count rows as the rule does, not values.
var counterparts = map[string]struct{ test, rows string }{
	"key-not-unique":         {"unique", "coalesce(sum(n_records - 1), 0)"},
	"required-value-missing": {"not_null", ""},
	"new-filtered-value":     {"accepted_values", "coalesce(sum(n_records), 0)"},
	"orphan-key":             {"relationships", ""},
}

// templated is text that dbt would run as Jinja.
var templated = regexp.MustCompile(`\{[{%#]|^\s*(env_var|ref|var|source|doc)\s*\(`)

func (e *exporter) addFeed(name string, known refs.FeedTable, assumedRead bool) error {
	feed, t := e.policy.Feeds[name], known.Table
	if slices.ContainsFunc(append(t.Name.Parts(), feed.Where), templated.MatchString) {
		e.leaveOut(name, "all of it, since dbt would take a name for a template")
		return nil
	}
	e.table(t.Name, t.Dialect)
	if !feed.RowChecks.On() {
		return nil
	}
	if len(t.PrimaryKey) > 1 {
		e.leaveOut(name, "that %s are unique together, which needs dbt_utils.unique_combination_of_columns",
			strings.Join(t.PrimaryKey, ", "))
	}
	for i := range t.Columns {
		e.addColumn(name, known, i, assumedRead)
	}
	for _, child := range slices.Sorted(maps.Keys(feed.Parents)) {
		if i := t.Find(child); i >= 0 {
			if err := e.addRelationship(name, t, t.Columns[i].Name, feed.Parents[child]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *exporter) addColumn(name string, known refs.FeedTable, i int, assumedRead bool) {
	t, c := known.Table, known.Table.Columns[i]
	inKey := slices.ContainsFunc(t.PrimaryKey, func(part string) bool { return t.Find(part) == i })
	if inKey && len(t.PrimaryKey) == 1 {
		e.addTest(name, t, c.Name, "key-not-unique", arguments{})
	}
	if inKey || c.NotNull {
		e.addTest(name, t, c.Name, "required-value-missing", arguments{})
	}
	filtered := slices.ContainsFunc(known.Use.Column(c.Name), func(r lineage.Reference) bool { return r.Roles&lineage.Filter != 0 })
	if len(c.Values) > 0 && (filtered || assumedRead) {
		e.addTest(name, t, c.Name, "new-filtered-value", arguments{Values: e.literals(c.Values)})
	} else if filtered && c.Type.Family == manifests.Text {
		e.leaveOut(name, "the values of %s, which the gate learns; list them in the manifest", c.Name)
	}
}

// literals escapes values, which dbt puts between quotes as they are.
func (e *exporter) literals(values []string) (escaped []string) {
	for _, v := range values {
		if dialect.Of(e.dialect).BackslashEscapes {
			v = strings.ReplaceAll(v, `\`, `\\`)
		}
		escaped = append(escaped, strings.ReplaceAll(v, "'", "''"))
	}
	return escaped
}

func (e *exporter) addRelationship(feed string, t manifests.Table, child, parent string) error {
	parent, err := secret.Expand(parent)
	if err != nil {
		return err
	}
	text, field := locate.SplitColumn(parent)
	name, err := manifests.ParseName(text, e.dialect)
	if err != nil || templated.MatchString(text) {
		e.leaveOut(feed, "the parent of %s, whose name dbt cannot take", child)
		return err
	}
	name.Database, name.Schema = cmp.Or(name.Database, t.Name.Database), cmp.Or(name.Schema, t.Name.Schema)
	if e.needsQuotes(field, "") {
		field = e.dialect.Quote(field)
	}
	_, sourceName := e.table(name, e.dialect)
	if d, isDeclared := e.declaration(sourceName, name); isDeclared {
		sourceName, name.Table = d.Source, d.Name
	}
	e.addTest(feed, t, child, "orphan-key", arguments{To: fmt.Sprintf("source(%q, %q)", sourceName, name.Table), Field: field})
	return nil
}

func (e *exporter) addTest(feed string, t manifests.Table, name, rule string, args arguments) {
	settings := e.policy.Feeds[feed]
	band, threshold, counted := e.gradingOf(feed, name, rule)
	switch {
	case band == grader.None || settings.Owns(name):
		return
	case band == grader.Informational && !counted:
		e.leaveOut(feed, "%s on %s, since dbt has no severity below warn", rule, name)
		return
	case slices.ContainsFunc(append([]string{name, args.Field}, args.Values...), templated.MatchString):
		e.leaveOut(feed, "%s on %s, since dbt would take a name or a value for a template", rule, name)
		return
	}
	made := test{Arguments: args, Config: testConfig{Severity: "warn", Where: settings.Where}}
	stops := band == grader.Stop
	if counted {
		stops = threshold.ErrorIf.String() != ""
	}
	if stops && settings.Enforce.On() {
		made.Config.Severity, made.Config.ErrorIf = "error", threshold.ErrorIf.String()
	}
	if counted {
		made.Config.WarnIf, made.Config.FailCalc = threshold.WarnIf.String(), counterparts[rule].rows
	}
	if e.flat {
		made.Arguments, made.Flat = arguments{}, args
	}
	home, _ := e.table(t.Name, t.Dialect)
	i := slices.IndexFunc(home.Columns, func(c *column) bool { return c.Name == name })
	if i < 0 {
		i = len(home.Columns)
		home.Columns = append(home.Columns, &column{Name: name, Quote: e.needsQuotes(name, t.Dialect)})
	}
	c, kind := home.Columns[i], counterparts[rule].test
	isSameKind := func(have map[string]test) bool {
		_, same := have[kind]
		return same
	}
	if slices.ContainsFunc(c.Tests, isSameKind) {
		e.leaveOut(feed, "%s on %s, which another feed of the table has given already", rule, name)
	} else {
		c.Tests = append(c.Tests, map[string]test{kind: made})
	}
}

// gradingOf puts a column's own band over the feed's, and over any threshold, as the grader does.
func (e *exporter) gradingOf(feed, column, rule string) (_ grader.Band, _ grader.Threshold, counted bool) {
	settings := e.policy.Feeds[feed]
	for name, rules := range settings.ColumnRules {
		if band, isSet := rules[rule]; isSet && strings.EqualFold(name, column) {
			return band, grader.Threshold{}, false
		}
	}
	threshold, counted := settings.Thresholds[rule]
	return e.bandOf(feed, rule), threshold, counted
}

// bandOf is a rule's band for a feed, before thresholds and the calendar.
func (e *exporter) bandOf(feed, rule string) grader.Band {
	for _, overrides := range []map[string]grader.Band{e.policy.Feeds[feed].Rules, e.policy.Rules} {
		if band, ok := overrides[rule]; ok {
			return band
		}
	}
	rules := grader.Rules()
	return rules[slices.IndexFunc(rules, func(r grader.Rule) bool { return r.ID == rule })].DefaultIn(e.policy.Version)
}
