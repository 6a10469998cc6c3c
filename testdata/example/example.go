// Package example carries this folder into the command, for feedgate init --example. It is no part of the API.
package example

import "embed"

// Files is the example estate.
//
//go:embed policy.toml history.csv dashboards ddl deliveries manifests reports
var Files embed.FS
