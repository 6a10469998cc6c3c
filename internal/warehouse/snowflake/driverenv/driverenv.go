// Package driverenv sets, on import, the switches that gosnowflake reads only from the environment.
//
// One of them is read while that driver initialises. Go initialises packages in the order of their
// import paths, as far as their own imports allow, so this one runs first as long as it imports only os.
package driverenv

import "os"

func init() {
	// Otherwise the first connection probes cloud metadata addresses, whatever its destination.
	_ = os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
	// Otherwise every command writes a native library to disk and loads it.
	_ = os.Setenv("SF_DISABLE_MINICORE", "true")
}
