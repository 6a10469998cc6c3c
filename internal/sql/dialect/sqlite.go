package dialect

var sqlite = Dialect{
	Name: "sqlite",

	QuoteMark:             `"`,
	ColumnNamesIgnoreCase: true,
	TableNamesIgnoreCase:  true,
	LongestName:           255,

	ImplicitSchema: "main",
	SystemTables:   NameSet{Prefixes: []string{"sqlite_"}},

	ReusesAliases:      true,
	RecursesImplicitly: true,
	PseudoColumns:      NameSet{Names: []string{"rowid", "_rowid_", "_rowid", "oid"}},

	KeysMayBeNull: true,

	Types: Types{
		AnyDecimal:         "numeric(38,9)",
		ZonelessTimestamp:  "timestamp",
		NumbersAreSigned64: true,
		NeverRounds:        true,
		NeverPads:          true,
		JSONLoadsAsText:    true,
	},
}
