package dialect

var postgres = Dialect{
	Name: "postgres",

	QuoteMark:     `"`,
	UnquotedCase:  Lower,
	LongestName:   63,
	CutsLongNames: true,

	DefaultSchema: "public",
	SystemSchemas: []string{"information_schema", "pg_catalog"},
	SystemTables:  NameSet{Prefixes: []string{"pg_"}},

	OnSeesOnlyItsSides:     true,
	RowsAreValues:          true,
	NamesOutputsByFunction: true,
	PseudoColumns:          NameSet{Names: []string{"ctid", "tableoid", "xmin", "xmax", "cmin", "cmax"}},

	Types: Types{
		Names: synonyms(map[string]Type{
			"varbit, bit varying": {Family: binary, Variant: "bits"},
		}),
		UsualNames: map[string]string{
			"int2": "smallint", "int4": "integer", "int8": "bigint",
			"float4": "real", "float8": "double precision", "bool": "boolean", "bpchar": "char",
		},
		HasUserTypes: true,
		OtherBuiltIn: []string{
			"interval", "money", "inet", "cidr", "macaddr", "xml", "bit", "point",
			"geometry", "geography", "hstore", "tsvector", "vector", "oid",
		},
		AnyDecimal:        "numeric",
		ZonelessTimestamp: "timestamp",
	},
}
