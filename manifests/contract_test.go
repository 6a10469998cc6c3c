package manifests

import "testing"

func TestContractTimes(t *testing.T) {
	for property, want := range map[string]string{
		"logicalType: date": "date",
		"logicalType: date, logicalTypeOptions: {format: yyyy-MM-dd}":                 "date",
		`logicalType: date, logicalTypeOptions: {format: "d 'the' MMM yyyy"}`:         "date",
		`logicalType: date, logicalTypeOptions: {format: "yyyy-MM-dd HH:mm:ss"}`:      "timestamp",
		`logicalType: date, logicalTypeOptions: {format: "yyyy-MM-dd'T'HH:mm:ssXXX"}`: "timestamptz",
		"logicalType: date, logicalTypeOptions: {format: date-time}":                  "timestamptz",
		`logicalType: date, logicalTypeOptions: {format: "HH:mm"}`:                    "time",
		"logicalType: timestamp": "timestamp",
		"logicalType: timestamp, logicalTypeOptions: {timezone: true}":                           "timestamptz",
		"logicalType: time, logicalTypeOptions: {timezone: true}":                                "timetz",
		"logicalType: timestamp, logicalTypeOptions: {timezone: false, format: date-time}":       "timestamp",
		"logicalType: timestamp, physicalType: timestamp, logicalTypeOptions: {timezone: true}":  "timestamp",
		"logicalType: timestamp, physicalType: DateTime64, logicalTypeOptions: {timezone: true}": "timestamptz",
	} {
		contract := "{apiVersion: v3.0.2, kind: DataContract, schema: [{name: t, properties: [{name: at, " + property + "}]}]}"
		tables, err := ParseContract("c.yaml", []byte(contract), Postgres)
		if err != nil {
			t.Fatal(err)
		}
		if got := tables[0].Columns[0].Type.String(); got != want {
			t.Errorf("%s: got %s, want %s", property, got, want)
		}
	}
}
