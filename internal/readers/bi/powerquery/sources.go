package powerquery

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
)

// A location is how far navigation has gone into a database.
type location struct {
	connection  artefact.Connection
	table       string
	isSQLServer bool
}

var (
	connector = regexp.MustCompile(`^\w+\.(Databases?|DataSource|Catalogs|Query)$`)
	// What these give is defined in another service, which may itself read the warehouse.
	elsewhere    = regexp.MustCompile(`^(AnalysisServices|PowerBI|PowerPlatform|Cube)\.`)
	notADatabase = regexp.MustCompile(`^((Csv|Excel|Web|File|Folder|Json|Xml|Pdf|Parquet|SharePoint|OData|AzureStorage|Binary|` +
		`GoogleSheets|Salesforce|Lines|Html)\.|Table\.From|Record\.ToTable|#table)`)
	dataSourceName = regexp.MustCompile(`(?i)(?:^|;)\s*dsn\s*=\s*([^;]+)`)
)

func (t *Tracer) call(f value, arguments []value) value {
	all, name := value{items: arguments}, f.text
	isTabular := func(v value) bool { return v.kind == rows || v.kind == row || v.kind == database }
	switch {
	case f.kind == function:
		return t.apply(f, arguments...)
	case elsewhere.MatchString(name):
		t.reads.Lack(artefact.Connection{Name: name}, "what "+name+" gives is defined elsewhere")
		return value{kind: outside}
	case connector.MatchString(name):
		return t.connect(name, all)
	case name == "Value.NativeQuery":
		return t.native(all.at(0).location, all.at(1))
	case (name == "Text.From" || name == "Text.Trim") && all.at(0).kind == text:
		return all.at(0)
	case steps[name] != nil:
		return t.step(name, all)
	case name == "Table.Combine" && all.at(0).kind == list:
		return t.combine(all.at(0).items).value()
	}
	result := value{text: name, from: originsOf(arguments)}
	for _, v := range slices.Concat(arguments, all.at(0).items) {
		switch {
		case isTabular(v):
			whole := t.table(v)
			t.reads.Doubt(cmp.Or(name, "a function")+" is not understood", whole.Relations...)
			result.kind, result.table = rows, table{Table: whole.Bare()}
		case v.kind == function:
			result.from = append(result.from, t.apply(v, value{from: result.from}, value{}).from...)
		case v.kind == outside && result.kind != rows:
			result.kind = outside
		}
	}
	if result.kind == unknown && result.from == nil && notADatabase.MatchString(name) {
		result.kind = outside
	}
	return result
}

// connect keeps only the name of a database or of a DSN, since the rest of a connection string may be a password.
func (t *Tracer) connect(function string, arguments value) value {
	at := location{isSQLServer: strings.HasPrefix(function, "Sql.")}
	if m := dataSourceName.FindStringSubmatch(arguments.at(0).text); m != nil {
		at.connection.Name = m[1]
	}
	if strings.HasSuffix(function, ".Query") {
		return t.native(at, arguments.at(1))
	}
	if second := arguments.at(1); strings.HasSuffix(function, ".Database") && second.kind == text {
		at.connection.Database = second.text
	}
	options := arguments.at(len(arguments.items) - 1)
	if slices.Contains(options.names, "Query") {
		return t.native(at, options.field("Query"))
	}
	return value{kind: database, location: at}
}

func (t *Tracer) native(at location, sql value) value {
	if sql.kind != text {
		t.reads.Lack(at.connection, "the SQL of a native query cannot be followed")
		return value{kind: outside}
	}
	if at.isSQLServer {
		sql.text = artefact.InDialect(sql.text, t.dialect)
	}
	return t.open(artefact.QueryIn(at.connection, sql.text)).value()
}

func (t *Tracer) open(r artefact.Relation) table {
	t.reads.Add(lineage.Select, artefact.Origin{Relation: r})
	return table{Table: artefact.TableOf(r)}
}

// navigate follows the likes of {[Schema = "raw", Item = "orders"]}. What is not known is taken for a data source of the model's.
func (v value) navigate(key value) value {
	at, name := v.location, key.field("Name").asSQL()
	if v.kind == unknown {
		at.connection.Name, at.isSQLServer = v.text, strings.HasPrefix(v.text, "SQL/")
	}
	at.connection.Database = cmp.Or(key.textOf("Catalog"), at.connection.Database)
	at.connection.Schema = cmp.Or(key.textOf("Schema"), at.connection.Schema)
	switch kind := key.textOf("Kind"); {
	case slices.Contains(key.names, "Item"):
		at.table = key.field("Item").asSQL()
	case !slices.Contains(key.names, "Name"):
	case kind == "Database", kind == "" && at.connection.Database == "" && at.connection.Schema == "":
		at.connection.Database = key.textOf("Name")
	case kind == "Schema":
		at.connection.Schema = key.textOf("Name")
	default:
		at.connection.Schema, at.table = cmp.Or(at.table, at.connection.Schema), name
	}
	return value{kind: database, location: at}
}

// table takes a value for one.
func (t *Tracer) table(v value) table {
	switch at := v.location; {
	case v.kind == database && at.table != "":
		return t.open(artefact.TableIn(at.connection, at.connection.Schema, at.table, t.dialect))
	case v.kind == database:
		t.reads.Lack(at.connection, "it picks its table in a way that is not understood")
	case v.isMissing:
		t.reads.Lack(artefact.Connection{}, "the query "+v.text+" is not there")
	case v.kind == unknown && v.from == nil && isSourceLike.MatchString(v.text):
		t.reads.Lack(artefact.Connection{}, "its source, "+v.text+", is not understood")
	}
	return v.table
}

// isSourceLike matches a function that may give a table. A query may as well be a list or a date.
var isSourceLike = regexp.MustCompile(`\.(Contents|Tables|Feed|Data|Evaluate|Invoke\w*)$`)
