package dialect

// databricks is also Spark SQL, and so has most of Hive's.
var databricks = Dialect{
	Name: "databricks",

	QuoteMark:             "`",
	ColumnNamesIgnoreCase: true,
	TableNamesIgnoreCase:  true,
	LongestName:           255,
	BackslashEscapes:      true,

	NamesIncludeDatabase: true,
	ViewsSearchOwnSchema: true,
	SystemSchemas:        []string{"information_schema"},
	SystemDatabase:       "system",
	UseNamesSchema:       true,

	ReusesAliases:         true,
	AliasesFollowWhere:    true,
	DotsLeadIntoValues:    true,
	StarArgumentIsColumns: true,
	ValuesColumn:          "col",
	PseudoColumns: NameSet{Names: []string{
		"_metadata", "_rescued_data", "_change_type", "_commit_version", "_commit_timestamp", "grouping__id", "input__file__name",
	}},

	Types: Types{
		Names: synonyms(map[string]Type{
			"byte":                     {Family: integer, Size: 8},
			"short":                    {Family: integer, Size: 16},
			"long":                     {Family: integer, Size: 64},
			"float":                    {Family: float, Size: 32},
			"numeric, decimal, dec":    {Family: decimal, Size: 10},
			"timestamp, timestamp_ltz": {Family: timestamp, Size: 6, Zoned: true},
		}),
		AnyDecimal:        "decimal(38,9)",
		ZonelessTimestamp: "timestamp_ntz",
		ShowsPadding:      true,
		JSONLoadsAsText:   true,
	},

	Grammar: Grammar{
		NestedComments:          true,
		NameQuotes:              "`",
		NamesStartWithDigits:    true,
		NumberSuffixes:          WordsOf("y s l f d bd"),
		RawStringsEndAtAnyQuote: true,
		StringPrefixes:          "rx",
		DollarQuotes:            true,
		Signs:                   Signs{DollarName: Text},

		// Hardly any word is reserved, but these can be names only where nothing else would fit.
		Reserved: WordsOf(`all and as case create distinct else exists false from having in intersect into is join not null on or
			select then true union using when where`),
		Niladic:         WordsOf(niladicEverywhere, "current_user session_user"),
		InfixWords:      WordsOf("div"),
		LiteralPrefixes: WordsOf("date time timestamp timestamp_ntz timestamp_ltz"),
		DatePartArguments: map[string]int{
			"dateadd": 0, "date_add": 0, "datediff": 0, "date_diff": 0, "timestampadd": 0, "timestampdiff": 0, "timediff": 0,
		},
		DatePartsNeedThreeArguments: true,
		KeywordPairs: PairsIn(`lateral view outer, cluster by, distribute by, sort by, with cube, left semi join, left anti join,
			version as of, timestamp as of, system_version as, system_time as, for version, for timestamp, overwrite table, into table,
			overwrite local directory, overwrite directory, replace where, with schema evolution, out of, from stream, join stream,
			from values, stored as, row format delimited fields terminated by, lines terminated`),

		ColonPaths:      true,
		Lambdas:         true,
		AngleTypes:      true,
		AltersColumns:   true,
		LoadsByName:     true,
		SetNeverAssigns: true,
		BodiesAreMarked: true,

		Pipes:                        true,
		ScriptsDeclare:               true,
		SetDefinesTemplates:          true,
		BareBlocks:                   true,
		ForeignFunctionsReadNoTables: true,
		AlterVerbGovernsList:         true,
		InertVerbs:                   WordsOf("add clear convert deny fsck generate msck reorg restore sync uncache"),
		ColumnOptions:                WordsOf("mask sync"),
		TableParts:                   WordsOf("owner recover feature"),

		Client: Client{CellMark: "-- COMMAND ----------"},
	},
}
