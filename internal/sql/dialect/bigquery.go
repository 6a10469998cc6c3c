package dialect

var bigquery = Dialect{
	Name: "bigquery",

	QuoteMark:             "`",
	ColumnNamesIgnoreCase: true,
	LongestName:           300,
	BackslashEscapes:      true,

	NamesIncludeDatabase: true,
	SystemSchemas:        []string{"information_schema"},
	TablesOfEverySchema:  NameSet{Names: []string{"__tables__", "__tables_summary__"}},
	HasWildcardTables:    true,

	AliasesFollowWhere: true,
	GroupsByAliasFirst: true,
	DotsLeadIntoValues: true,
	UnnestsValues:      true,
	AliasesAreRows:     true,
	PseudoColumns: NameSet{Names: []string{
		"_table_suffix", "_partitiontime", "_partitiondate", "_file_name", "_change_type", "_change_timestamp",
	}},

	KeysMayBeNull: true,

	Types: Types{
		Names: synonyms(map[string]Type{
			"int64":                  {Family: integer, Size: 64},
			"float64":                {Family: float, Size: 64},
			"numeric, decimal":       {Family: decimal, Size: 38, Scale: 9},
			"bignumeric, bigdecimal": {Family: decimal, Size: 76, Scale: 38},
			"bytes":                  {Family: binary},
			"timestamp":              {Family: timestamp, Size: 6, Zoned: true},
			"json":                   {Family: json},
		}),
		AnyDecimal:          "bignumeric",
		ZonelessTimestamp:   "datetime",
		NumbersAreSigned64:  true,
		IntegersTakeNoPoint: true,
		NeverPads:           true,
		JSONLoadsAsText:     true,
	},

	Grammar: Grammar{
		LineComments:         []string{"#"},
		NameQuotes:           "`",
		NamesArePaths:        true,
		NamesStartWithDigits: true,
		TripleQuotes:         true,
		StringPrefixes:       "br",
		Signs:                Signs{AtName: Value, DollarName: Text},

		// TABLE is not reserved, and nor is VALUES.
		Reserved: WordsOf(`all and array as asc by case create cross desc distinct else end except exists false for from full group
			having in inner intersect interval into is join left limit not null on or order outer right select set struct then true
			union using when where window with`),
		Niladic:         WordsOf(niladicEverywhere, "current_datetime"),
		LiteralPrefixes: WordsOf("date time timestamp datetime numeric decimal bignumeric bigdecimal json"),
		DatePartArguments: map[string]int{
			"date_trunc": 1, "datetime_trunc": 1, "time_trunc": 1, "timestamp_trunc": 1, "last_day": 1,
			"date_diff": 2, "datetime_diff": 2, "time_diff": 2, "timestamp_diff": 2,
			"week": 0, "normalize": 1, "normalize_and_casefold": 1,
		},
		KeywordPairs: PairsIn(`with offset, for system_time, as struct, as value, having max, having min, insert row, export data options,
			strict corresponding by, all corresponding, distinct corresponding, all strict, distinct strict, tablesample system`),

		BracketLiterals:          true,
		Lambdas:                  true,
		AngleTypes:               true,
		AltersColumns:            true,
		LoadsByName:              true,
		BodiesAreMarked:          true,
		IntervalsTakeExpressions: true,

		Pipes:                        true,
		ScriptsDeclare:               true,
		BareBlocks:                   true,
		ForeignFunctionsReadNoTables: true,
		ColumnOptions:                WordsOf("options"),
	},
}
