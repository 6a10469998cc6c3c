package secret

import "regexp"

// credentialInSQL has what leads up to the value as its first or second group.
// The quotes may be doubled or escaped, within a string of SQL.
var credentialInSQL = regexp.MustCompile(`(?i)` +
	`(\b(?:credentials|(?:s3_)?access_key_id|(?:s3_)?secret_access_key|aws_secret_key|session_token|` +
	`master_symmetric_key|password)` +
	`(?:\s+as\s*|\s*=\s*|\s+)[\\']*')[^'\\|\s]+|` +
	`(\b(?:aws_access_key_id|aws_secret_access_key|master_symmetric_key|token)=)[\w/+=]{16,}`)

// StripSQL takes the keys and passwords out of SQL that cannot lose its other literals, such as a procedure's body.
func StripSQL(sql string) string { return credentialInSQL.ReplaceAllString(sql, "$1$2") }
