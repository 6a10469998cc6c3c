package manifests

import "strings"

const padded = "padded" // the variant of CHAR(n) and BINARY(n)

// synonyms gives each name in a comma-separated list the type that follows it.
func synonyms(lists map[string]Type) map[string]Type {
	all := map[string]Type{}
	for list, t := range lists {
		for name := range strings.SplitSeq(list, ",") {
			all[strings.TrimSpace(name)] = t
		}
	}
	return all
}

var commonTypes = synonyms(map[string]Type{
	"tinyint, int1, byteint":                          {Family: Integer, Size: 8},
	"smallint, int2, smallserial, serial2":            {Family: Integer, Size: 16},
	"mediumint, int3":                                 {Family: Integer, Size: 24},
	"integer, int, int4, serial, serial4":             {Family: Integer, Size: 32},
	"bigint, int8, bigserial, serial8, big int":       {Family: Integer, Size: 64},
	"numeric, decimal, dec, number, fixed":            {Family: Decimal},
	"real, float4":                                    {Family: Float, Size: 32},
	"double precision, double, float, float8":         {Family: Float, Size: 64},
	"text, string, clob, longtext, varchar, varchar2": {Family: Text},
	"character varying, char varying, nchar varying":  {Family: Text},
	"nvarchar, nvarchar2, national character varying": {Family: Text},
	"char, character, nchar, national character":      {Family: Text, Size: 1, variant: padded},
	"bpchar": {Family: Text, variant: padded},
	"bytea, blob, longblob, binary, varbinary": {Family: Binary},
	"boolean, bool":                {Family: Boolean},
	"date":                         {Family: Date},
	"time, time without time zone": {Family: Time, Size: 6},
	"timetz, time with time zone":  {Family: Time, Size: 6, Zoned: true},
	"timestamp, timestamp without time zone, datetime, timestamp_ntz":    {Family: Timestamp, Size: 6},
	"timestamptz, timestamp with time zone, timestamp_tz, timestamp_ltz": {Family: Timestamp, Size: 6, Zoned: true},
	"json":           {Family: JSON, variant: "json"},
	"jsonb, variant": {Family: JSON},
	"uuid":           {Family: UUID},
})

var dialectTypes = map[Dialect]map[string]Type{
	Postgres: synonyms(map[string]Type{
		"varbit, bit varying": {Family: Binary, variant: "bits"},
	}),
	Snowflake: synonyms(map[string]Type{
		"number, numeric, decimal, dec, fixed": {Family: Decimal, Size: 38},
		"time":                                 {Family: Time, Size: 9},
		"timestamp, datetime, timestamp_ntz, timestampntz, timestamp without time zone": {Family: Timestamp, Size: 9},
		"timestamp_tz, timestamptz, timestamp with time zone":                           {Family: Timestamp, Size: 9, Zoned: true},
		"timestamp_ltz, timestampltz, timestamp with local time zone":                   {Family: Timestamp, Size: 9, Zoned: true, variant: "local"},
		"json":   {Family: JSON},
		"object": {Family: JSON, variant: "object"},
		"array":  {Family: JSON, variant: "array"},
	}),
	MySQL: synonyms(map[string]Type{
		"serial":                       {Family: Integer, Size: 64, Unsigned: true},
		"numeric, decimal, dec, fixed": {Family: Decimal, Size: 10},
		"float":                        {Family: Float, Size: 32},
		"real":                         {Family: Float, Size: 64},
		"tinytext":                     {Family: Text, Size: 1<<8 - 1},
		"text":                         {Family: Text, Size: 1<<16 - 1},
		"mediumtext":                   {Family: Text, Size: 1<<24 - 1},
		"binary":                       {Family: Binary, Size: 1, variant: padded},
		"tinyblob":                     {Family: Binary, Size: 1<<8 - 1},
		"blob":                         {Family: Binary, Size: 1<<16 - 1},
		"mediumblob":                   {Family: Binary, Size: 1<<24 - 1},
		"time":                         {Family: Time},
		"datetime":                     {Family: Timestamp},
		"timestamp":                    {Family: Timestamp, Zoned: true},
		"year":                         {Family: Integer, Size: 16, variant: "year"},
	}),
}
