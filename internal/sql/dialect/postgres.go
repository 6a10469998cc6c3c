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

	DropsCascadeToViews: true,

	Types: Types{
		IntegersTakeNoPoint: true,
		DecimalsHoldNaN:     true,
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
		DividesIntegers:       true,
		SumsBigintsAsDecimals: true,
		ShowsPadding:          true,
		AnyDecimal:            "numeric",
		ZonelessTimestamp:     "timestamp",
	},

	Grammar: Grammar{
		NestedComments:     true,
		NameQuotes:         `"`,
		StringPrefixes:     "benx",
		DollarQuotes:       true,
		TaggedDollarQuotes: true,
		SetNeverAssigns:    true,
		BodiesAreMarked:    true,
		Signs:              Signs{DollarName: Text, DollarNumber: Value, ColonName: Text},

		Reserved: WordsOf(reservedEverywhere, `analyse analyze any array asc asymmetric authorization binary both cast check collate
			collation column concurrently constraint cross default deferrable desc do end except false fetch for foreign freeze full
			grant ilike initially inner isnull join lateral leading left like limit natural notnull offset only outer overlaps placing
			primary references returning right similar some symmetric tablesample to trailing true unique using variadic verbose
			window with`),
		Niladic: WordsOf(niladicEverywhere, `current_catalog current_role current_schema current_user localtime localtimestamp
			session_user system_user user`),
		InfixWords:          WordsOf("overlaps"),
		AnyTypeLeadsLiteral: true,
		OwnOperators:        true,

		UsesPostgresParser:   true,
		SelectIntoMakesTable: true,
		ExecuteTakesText:     true,
		DeclareStartsSection: true,

		Client: Client{BackslashCommands: true},
	},
}
