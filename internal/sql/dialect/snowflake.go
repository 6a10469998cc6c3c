package dialect

var snowflake = Dialect{
	Name: "snowflake",

	QuoteMark:        `"`,
	UnquotedCase:     Upper,
	LongestName:      255,
	BackslashEscapes: true,

	NamesIncludeDatabase:    true,
	FallbackSchema:          "PUBLIC",
	ViewsSearchOwnSchema:    true,
	SystemSchemas:           []string{"information_schema", "account_usage"},
	SystemTables:            NameSet{Names: []string{"dual"}},
	ListingRoutinesIsCostly: true,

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
	},
}
