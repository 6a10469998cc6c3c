package dialect

var redshift = Dialect{
	Name: "redshift",

	QuoteMark:             `"`,
	UnquotedCase:          Lower,
	ColumnNamesIgnoreCase: true,
	TableNamesIgnoreCase:  true,
	LongestName:           127,
	CutsLongNames:         true,
	BackslashEscapes:      true,

	DefaultSchema: "public",
	SystemSchemas: []string{"information_schema", "pg_catalog"},
	SystemTables:  NameSet{Prefixes: []string{"pg_", "stl_", "stv_", "svcs_", "svl_", "svv_", "sys_"}},

	ReusesAliases:          true,
	DotsLeadIntoValues:     true,
	UnnestsValues:          true,
	NamesOutputsByFunction: true,
	HasConnectBy:           true,
	PseudoColumns:          NameSet{Names: []string{"oid", "$path", "$size", "$spectrum_oid"}},

	DropsCascadeToViews: true,

	Types: Types{
		Names: synonyms(map[string]Type{
			"numeric, decimal":                                    {Family: decimal, Size: 18},
			"varchar, character varying, nvarchar, text":          {Family: text, Size: 256},
			"varchar(max), character varying(max), nvarchar(max)": {Family: text, Size: 65535},
			"bpchar":                                {Family: text, Size: 256, Variant: Padded},
			"char(max), character(max), nchar(max)": {Family: text, Size: 4096, Variant: Padded},
			"varbyte, varbinary, binary varying":    {Family: binary, Size: 64000},
			"super":                                 {Family: json},
		}),
		AnyDecimal:          "numeric(38,9)",
		ZonelessTimestamp:   "timestamp",
		IntegersTakeNoPoint: true,
		DividesIntegers:     true,
		JSONLoadsAsText:     true,
	},

	Grammar: Grammar{
		NestedComments:     true,
		NameQuotes:         `"`,
		NameSigns:          "#",
		StringPrefixes:     "benx",
		DollarQuotes:       true,
		TaggedDollarQuotes: true,
		Signs:              Signs{DollarName: Text, DollarNumber: Value, ColonName: Text},

		Reserved: WordsOf(reservedEverywhere, "asc cross desc end except false for join limit minus true using with"),
		Niladic: WordsOf(niladicEverywhere, `current_schema current_user current_user_id session_user sysdate user
			localtime localtimestamp`),
		PrefixWords:         WordsOf("approximate prior"),
		AnyTypeLeadsLiteral: true,
		DatePartArguments:   map[string]int{"dateadd": 0, "datediff": 0, "date_add": 0, "date_diff": 0, "date_part": 0, "pgdate_part": 0},
		DateParts: WordsOf(`millennium millennia mil mils century centuries c cent cents decade decades dec decs
			millisec millisecs msecs msecond mseconds millisecon microsec microsecs usecs usecond useconds timezone`),
		TypeArguments: map[string]int{"convert": 0},
		KeywordPairs:  PairsIn("with no schema binding, with offset, remove duplicates, from unpivot"),

		AngleTypes:      true,
		AltersColumns:   true,
		LoadsByName:     true,
		SetNeverAssigns: true,
		BodiesAreMarked: true,
		OwnOperators:    true,

		SelectIntoMakesTable:         true,
		ExecuteTakesText:             true,
		DeclareStartsSection:         true,
		ForeignFunctionsReadNoTables: true,
		ExportVerbs:                  WordsOf("unload"),
		InertVerbs:                   WordsOf("cancel"),
		ColumnOptions:                WordsOf("encode distkey sortkey"),
		TableParts:                   WordsOf("owner append encode diststyle distkey sortkey compound interleaved row"),

		Client: Client{BackslashCommands: true},
	},
}
