package dialect

var sqlite = Dialect{
	Name: "sqlite",

	QuoteMark:             `"`,
	ArrowsTakeJSONPath:    true,
	ColumnNamesIgnoreCase: true,
	TableNamesIgnoreCase:  true,
	LongestName:           255,

	ImplicitSchema: "main",
	SystemTables:   NameSet{Prefixes: []string{"sqlite_"}},

	ReusesAliases:               true,
	SubqueriesNeedDistinctNames: true,
	OnSeesAllOfFrom:             true,
	OrdersByAliasOnly:           true,
	AllowsUngroupedColumns:      true,
	RecursesImplicitly:          true,
	PseudoColumns:               NameSet{Names: []string{"rowid", "_rowid_", "oid"}},

	KeysMayBeNull: true,

	Types: Types{
		DividesIntegers:    true,
		AnyDecimal:         "numeric(38,9)",
		ZonelessTimestamp:  "timestamp",
		NumbersAreSigned64: true,
		StoresAsGiven:      true,
		NeverPads:          true,
		JSONLoadsAsText:    true,
	},

	Grammar: Grammar{
		NameQuotes:              "\"`[",
		QuotedNamesMayBeStrings: true,
		StringPrefixes:          "x",
		Signs:                   Signs{AtName: Value, DollarName: Value, DollarNumber: Value, ColonName: Value},

		Reserved: WordsOf(reservedEverywhere, "except join limit set using values"),
		Niladic:  WordsOf(niladicEverywhere),

		StringAliases: true,
		IsCompares:    true,

		CommasTakeConditions: true,

		Client: Client{LineMarks: "."},
	},
}
