package dialect

var mysql = Dialect{
	Name: "mysql",

	QuoteMark:             "`",
	ColumnNamesIgnoreCase: true,
	LongestName:           64,
	BackslashEscapes:      true,

	DatabaseIsSchema: true,
	SystemSchemas:    []string{"information_schema", "performance_schema", "mysql", "sys"},
	SystemTables:     NameSet{Names: []string{"dual"}},

	ReusesAliases: true,
	PseudoColumns: NameSet{Names: []string{"rowid", "_rowid_", "_rowid", "oid"}},

	KeysStayNotNull: true,

	Types: Types{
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
}
