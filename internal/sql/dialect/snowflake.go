package dialect

var snowflake = Dialect{
	Name: "snowflake",

	QuoteMark:        `"`,
	UnquotedCase:     Upper,
	LongestName:      255,
	BackslashEscapes: true,

	NamesIncludeDatabase: true,
	FallbackSchema:       "PUBLIC",
	ViewsSearchOwnSchema: true,
	SystemSchemas:        []string{"information_schema", "account_usage"},
	SystemTables:         NameSet{Names: []string{"dual"}},

	ReusesAliases:         true,
	RecursesImplicitly:    true,
	StarArgumentIsColumns: true,
	ViewsExpandStarAtUse:  true,
	HasConnectBy:          true,
	PseudoColumns:         NameSet{Names: []string{"nextval"}, Prefixes: []string{"metadata$"}},

	Types: Types{
		Names: synonyms(map[string]Type{
			"number, numeric, decimal, dec, fixed": {Family: decimal, Size: 38},
			"time":                                 {Family: timeOfDay, Size: 9},
			"timestamp, datetime, timestamp_ntz, timestampntz, timestamp without time zone": {Family: timestamp, Size: 9},
			"timestamp_tz, timestamptz, timestamp with time zone":                           {Family: timestamp, Size: 9, Zoned: true},
			"timestamp_ltz, timestampltz, timestamp with local time zone": {
				Family: timestamp, Size: 9, Zoned: true, Variant: "local",
			},
			"json":   {Family: json},
			"object": {Family: json, Variant: "object"},
			"array":  {Family: json, Variant: "array"},
		}),
		AnyDecimal:           "numeric(38,9)",
		ZonelessTimestamp:    "timestamp",
		IntegerDigits:        38,
		FloatsAreDoubles:     true,
		NeverPads:            true,
		UnboundedText:        16 << 20, // the default sizes, under either of Snowflake's maxima
		UnboundedBinary:      8 << 20,
		JSONHoldsAllVariants: true,
		NeverBare:            []string{"time", "timestamp_ntz", "timestamp_ltz", "timestamp_tz", "map", "vector"},
	},

	Grammar: Grammar{
		LineComments:    []string{"//"},
		NameQuotes:      `"`,
		StringPrefixes:  "x",
		DollarQuotes:    true,
		SetNeverAssigns: true,
		BodiesAreMarked: true,
		Signs:           Signs{AtName: Stage, DollarName: Value, DollarNumber: Column, AmpersandName: Text},

		Reserved:        WordsOf(reservedEverywhere, "by connect false for minus qualify set start true values with"),
		Niladic:         WordsOf(niladicEverywhere, "current_user localtime localtimestamp"),
		PrefixWords:     WordsOf("prior connect_by_root"),
		LiteralPrefixes: WordsOf("date time timestamp timestamp_ltz timestamp_ntz timestamp_tz datetime decfloat uuid"),
		DatePartArguments: map[string]int{
			"dateadd": 0, "datediff": 0, "date_part": 0, "date_trunc": 0, "timeadd": 0, "timediff": 0,
			"timestampadd": 0, "timestampdiff": 0, "last_day": 1, "trunc": 1,
		},

		ColonPaths:      true,
		BracketLiterals: true,
		Lambdas:         true,

		DeclareStartsSection: true,
		BareBlocks:           true,
		AlterVerbGovernsList: true,

		Client: Client{LineMarks: "!"},
	},
}
