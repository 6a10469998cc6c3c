//go:build !linux

package store

// HasWriter reports false, since only Linux tells.
func HasWriter(string) bool { return false }
