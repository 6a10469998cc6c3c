package starter

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"
)

const defaultConnection = "warehouse"

func quote[T string | []string](v T) string {
	text, _ := toml.Marshal(v)
	return string(text)
}

func (s *starter) head() string {
	setting := func(key string, given bool, value, example string) string {
		if given {
			return key + " = " + value + "\n"
		}
		return "# " + key + " = " + example + "\n"
	}
	var paths []string
	for _, p := range s.SQL {
		paths = append(paths, s.relative(p))
	}
	var dashboards []string
	for _, p := range s.BI {
		dashboards = append(dashboards, s.relative(p))
	}
	return `# The policy of feedgate. Paths are relative to this file, and ${NAME} reads the environment.
version = 2
timezone = "UTC"

# Who reads what. With no SQL here, every column counts as read.
[lineage]
` + setting("sql", paths != nil, quote(paths), `["reports"]`) +
		setting("bi", dashboards != nil, quote(dashboards), `["dashboards"]`) +
		setting("dialect", s.Dialect != "", quote(string(s.Dialect)), `"postgres"`) +
		setting("search_path", s.SearchPath != nil, quote(s.SearchPath), `["raw", "public"]`) +
		`# views = ["warehouse"]  # protect all of a connection's views and routines, not only those that reports use

# Settings for every feed. A feed's own value wins.
[defaults]
# enforce = false  # a trial: nothing is held
# ignore = ["_fivetran_*"]

# With no destination, alerts show in the terminal only.
# [alerts.oncall]
# type = "slack"
# url = "${SLACK_WEBHOOK_URL}"
`
}

var oneVariable = regexp.MustCompile(`^\$\{\w+\}$`)

// writeConnection stores a URL only if it cannot hold a secret.
func (s *starter) writeConnection(name, url string) {
	if file, ok := strings.CutPrefix(url, "sqlite:"); ok {
		url = "sqlite:" + s.relative(strings.TrimPrefix(file, "//"))
	} else if !oneVariable.MatchString(url) {
		url = "${WAREHOUSE_URL}"
		s.Result.Notes = append(s.Result.Notes, "The URL was not stored. Export it as WAREHOUSE_URL.")
	}
	fmt.Fprintf(&s.text, "\n[connections.%s]\nurl = %s\n", name, quote(url))
}

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (s *starter) writeFeed(name string, f feed, manifest string) {
	if !bareKey.MatchString(name) {
		name = quote(name)
	}
	fmt.Fprintf(&s.text, "\n[feeds.%s]\n", name)
	if f.source.File != "" {
		fmt.Fprintf(&s.text, "source = { file = %s }\n", quote(f.source.File))
	} else {
		fmt.Fprintf(&s.text, "source = { connection = %s, table = %s }\n", quote(f.source.Connection), quote(f.source.Table))
	}
	if f.stamped {
		s.text.WriteString("take = \"new\"  # check -- COMMAND loads each file once; or \"newest\"\n")
	}
	if f.isDelimited {
		s.text.WriteString("# load_by = \"position\"  # if your loader ignores the header, as COPY and LOAD DATA do\n")
	}
	if f.headless {
		s.text.WriteString("header = false  # name the columns in the manifest\n")
	}
	switch {
	case f.target == "":
	case s.targetConnection != "":
		fmt.Fprintf(&s.text, "target = { connection = %s, table = %s }\n", quote(s.targetConnection), quote(f.target))
	case f.source.File != "":
		fmt.Fprintf(&s.text, "target = { table = %s }  # add a connection to compare with the live table\n", quote(f.target))
	default:
		fmt.Fprintf(&s.text, "target = { connection = %s, table = %s }\n", quote(f.source.Connection), quote(f.target))
		fmt.Fprintf(&s.text, "loader = \"append\"  # or \"command\", if a program of yours moves the rows\n")
	}
	fmt.Fprintf(&s.text, "manifest = %s\n", quote(manifest))
}
