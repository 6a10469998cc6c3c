package dialect

var mysql = Dialect{
	Name: "mysql",

	QuoteMark:             "`",
	ArrowsTakeJSONPath:    true,
	ColumnNamesIgnoreCase: true,
	LongestName:           64,
	BackslashEscapes:      true,

	DatabaseIsSchema: true,
	SystemSchemas:    []string{"information_schema", "performance_schema", "mysql", "sys"},
	SystemTables:     NameSet{Names: []string{"dual"}},

	ReusesAliases:               true,
	SubqueriesNeedDistinctNames: true,
	AllowsUngroupedColumns:      true, // unless the session has ONLY_FULL_GROUP_BY
	PseudoColumns:               NameSet{Names: []string{"_rowid"}},

	KeysStayNotNull: true,

	Types: Types{
		FloatsAreFinite: true,
		Names: synonyms(map[string]Type{
			"serial":                       {Family: integer, Size: 64, Unsigned: true},
			"numeric, decimal, dec, fixed": {Family: decimal, Size: 10},
			"float":                        {Family: float, Size: 32},
			"real":                         {Family: float, Size: 64},
			"tinytext":                     {Family: text, Size: 1<<8 - 1},
			"text":                         {Family: text, Size: 1<<16 - 1},
			"mediumtext":                   {Family: text, Size: 1<<24 - 1},
			"binary":                       {Family: binary, Size: 1, Variant: Padded},
			"tinyblob":                     {Family: binary, Size: 1<<8 - 1},
			"blob":                         {Family: binary, Size: 1<<16 - 1},
			"mediumblob":                   {Family: binary, Size: 1<<24 - 1},
			"time":                         {Family: timeOfDay},
			"datetime":                     {Family: timestamp},
			"timestamp":                    {Family: timestamp, Zoned: true},
			"year":                         {Family: integer, Size: 16, Variant: "year"},
		}),
		AnyDecimal:           "numeric(38,9)",
		ZonelessTimestamp:    "datetime",
		BooleanIsTinyint:     true,
		CollationIsInherited: true,
		JSONLoadsAsText:      true,
	},

	Grammar: Grammar{
		LineComments:          []string{"#"},
		DashesNeedSpace:       true,
		RunsVersionedComments: true,
		NameQuotes:            "`",
		NamesStartWithDigits:  true,
		StringPrefixes:        "bnx",
		Signs:                 Signs{AtName: Value, DollarName: Text, DollarNumber: Value, ColonName: Value},

		Reserved:    WordsOf(reservedEverywhere, "by default false for join limit set true using values with"),
		Niladic:     WordsOf(niladicEverywhere, "current_role current_user localtime localtimestamp utc_date utc_time utc_timestamp"),
		InfixWords:  WordsOf("div mod"),
		PrefixWords: WordsOf("binary"),
		SelectOptions: WordsOf(`distinctrow high_priority straight_join sql_small_result sql_big_result sql_buffer_result
			sql_cache sql_no_cache sql_calc_found_rows`),
		LiteralPrefixes: WordsOf("date time timestamp",
			"_ascii _binary _cp1250 _cp1251 _latin1 _latin2 _ucs2 _utf16 _utf32 _utf8 _utf8mb3 _utf8mb4"),
		DatePartArguments: map[string]int{"timestampadd": 0, "timestampdiff": 0, "get_format": 0},
		TypeArguments:     map[string]int{"convert": 1},

		StringAliases:            true,
		PipesMeanOr:              true,
		IntervalsTakeExpressions: true,

		UsingRepeatsTargets:   true,
		CreateAsMatchesByName: true,
		BareBlocks:            true,
		ModifyRestatesColumn:  true,
		IndexesAmongColumns:   true,

		Client: Client{
			BackslashCommands: true,
			ShortCommands:     "Ggcpstwnq",
			LineWords:         WordsOf("delimiter use source system tee notee pager nopager prompt warnings nowarning charset exit quit"),
		},
	},
}
