package warehouse

import "github.com/feedgate/feedgate/manifests"

// Syntax is how an engine spells the few things that standard SQL does not settle.
type Syntax struct {
	Literal      func(s string) string         // writes a string, whatever the session's settings
	Text         string                        // a format that casts to text
	MD5          string                        // a format that gives the MD5 of text, in hex
	DistinctKeys func(columns []string) string // counts the distinct keys that have no NULL; "" if only GROUP BY can

	TextOf     func(value string, t manifests.Type) string // if set, takes the place of Text where the type is known
	MayLackMD5 bool                                        // some releases of the server do not have it
	Exact      string                                      // with MayLackMD5, a format that makes text compare byte for byte

	// Stray gives SQL for a value's [rows.StrayKind], which is NULL if it is of the type, or "" for a type that takes anything.
	// It is nil on an engine whose columns hold only their types.
	Stray func(value string, t manifests.Type) string

	JSON *JSONSyntax // nil if the gate cannot look within a column

	// Only a [Loader] or a [Masker] needs these.
	Begin      string // starts a transaction
	DDLCommits bool   // DDL ends a transaction, and so must come before it
}

// JSONSyntax is how an engine looks within a column of a type that holds JSON, or of text that does.
type JSONSyntax struct {
	Text    func(value string, of manifests.Type, at manifests.Path) string       // NULL where there is nothing, or null
	Keys    func(value string, of manifests.Type, at manifests.Path) string       // of an object, as a JSON array in text
	Move    func(value string, of manifests.Type, from, to manifests.Path) string // unless there is something there already
	Matches func(text, pattern string) string

	// KindOf gives 'string', 'number' and so on. It is nil if a cast takes any value as it would its text.
	KindOf func(value string, of manifests.Type, at manifests.Path) string
}

// LoadSyntax is how a [Loader] spells its DDL and its insert.
type LoadSyntax struct {
	Collation func(name string) string // writes what follows COLLATE

	TimestampType string // for an audit time
	LongTextType  string // holds text of any length
	IDType        string // holds text, and tells letter cases apart

	AddColumn        string // what follows ALTER TABLE and the name
	TableOptions     string // what makes a new table one that can roll back
	OverrideIdentity string // lets a given value win over an identity column's

	Matches        func(text, pattern string) string // the condition that all of a text matches; nil if no cast can fail
	Fingerprint    string                            // a format that sorts a value of any type, and tells apart any two that differ
	CopyLosesTypes bool                              // CREATE TABLE AS does not keep the types as they were declared
	ShowWarnings   string                            // lists the last warnings, on an engine whose inserts fail on them
	UpdateJoins    bool                              // an UPDATE names its other table in a JOIN, and not after FROM

	// ClaimByMerge says that the engine has no named locks and enforces no keys, so that a MERGE must settle a race.
	ClaimByMerge bool
}
