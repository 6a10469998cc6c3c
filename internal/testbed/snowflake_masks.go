package testbed

import (
	"slices"
	"strings"
)

// govern runs the statements on masking policies and tags.
func (s *sfSession) govern(q statement, mood Mood) error {
	if mood.StandardEdition {
		return &sfError{"000002", "Unsupported feature 'MASKING POLICY'."}
	}
	switch {
	case q.at("CREATE TAG IF NOT EXISTS") == 0:
		return s.exec("INSERT OR IGNORE INTO tags VALUES (?)", q.after("EXISTS"))
	case q.at("CREATE MASKING POLICY IF NOT EXISTS") == 0:
		returns, arrow := q.at("RETURNS"), q.at("->")
		typ := typeFacts(q[returns+1 : arrow].withTypes().String())[0]
		return s.exec("INSERT OR IGNORE INTO policies VALUES (?, ?, ?)", q.after("EXISTS"), typ, q[arrow+1:].String())
	}
	table, column := q.after("TABLE"), q.after("COLUMN")
	switch {
	case s.typeOf(q) == "":
		return &sfError{"000904", "SQL compilation error: invalid identifier '" + column + "'"}
	case q.at("UNSET MASKING POLICY") >= 0:
		return s.exec("DELETE FROM masked WHERE name = ? AND col = ?", table, column)
	case q.at("UNSET TAG") >= 0:
		return s.exec("DELETE FROM tagged WHERE name = ? AND col = ? AND tag = ?", table, column, q.after("TAG"))
	case q.at("SET TAG") >= 0 && s.cell("SELECT 1 FROM tags WHERE name = ?", q.after("TAG")) != "":
		return s.exec("REPLACE INTO tagged VALUES (?, ?, ?, ?)", table, column, q.after("TAG"), q.after("="))
	case q.at("SET TAG") >= 0, s.cell("SELECT type FROM policies WHERE name = ?", q.after("POLICY")) != typeFacts(s.typeOf(q))[0]:
		return &sfError{"003539", "SQL compilation error: no such tag or policy, or its type does not match the column's"}
	}
	verb := "INSERT"
	if q.at("FORCE") >= 0 {
		verb = "REPLACE"
	}
	if err := s.exec(verb+" INTO masked VALUES (?, ?, ?)", table, column, q.after("POLICY")); err != nil {
		return &sfError{"003549", "Specified column already attached to another masking policy."}
	}
	return nil
}

// maskedColumns gives a table's select list, with each policy's body in its column's place.
const maskedColumns = "SELECT group_concat(" +
	"coalesce('(SELECT ' || body || ' FROM (SELECT `' || c.col || '` AS V)) AS ', '') || '`' || c.col || '`')" +
	" FROM cols c LEFT JOIN masked m USING (name, col) LEFT JOIN policies p ON p.name = m.policy WHERE c.name = ?"

// withMasks answers POLICY_REFERENCES, and puts in each masked table's place a query that applies its policies.
func (s *sfSession) withMasks(q statement) statement {
	if i := q.at("TABLE ( `INFORMATION_SCHEMA.POLICY_REFERENCES`"); i >= 0 {
		table := translate("FROM " + q.after("REF_ENTITY_NAME =>"))[1]
		return slices.Replace(q, i, q.closing(i+1)+1, `(SELECT substr(policy, instr(policy, '.') + 1) AS POLICY_NAME,
			'MASKING_POLICY' AS POLICY_KIND, col AS REF_COLUMN_NAME
			FROM masked WHERE name = '`+strings.ReplaceAll(unquote(table), "'", "''")+`')`)
	}
	for i := 1; i < len(q); i++ {
		name := unquote(q[i])
		if q[i-1] == "FROM" && s.cell("SELECT 1 FROM masked WHERE name = ?", name) != "" {
			q[i] = "(SELECT " + s.cell(maskedColumns, name) + " FROM " + q[i] + ")"
			q[i] = strings.ReplaceAll(q[i], "IS_ROLE_IN_SESSION (", "('"+s.role+"' =")
		}
	}
	return q
}
