package mysql

import (
	"fmt"
	"strings"

	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/typefit"
	"github.com/feedgate/feedgate/manifests"
)

// inTheWayQuery lists what keeps a column from being retyped. Its arguments are the schema, the table, the column,
// whether the new type is too long for an index, and whether it is unfit for a partition key.
const inTheWayQuery = `
SELECT concat('foreign key ', constraint_name) FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL
  AND (table_schema = %[1]s AND table_name = %[2]s AND column_name = %[3]s
    OR referenced_table_schema = %[1]s AND referenced_table_name = %[2]s AND referenced_column_name = %[3]s)
UNION SELECT concat('index ', index_name) FROM information_schema.statistics
WHERE %[4]t AND table_schema = %[1]s AND table_name = %[2]s AND column_name = %[3]s AND sub_part IS NULL AND index_type = 'BTREE'
UNION SELECT 'the partition key' FROM information_schema.partitions
WHERE %[5]t AND table_schema = %[1]s AND table_name = %[2]s AND locate(%[3]s, partition_expression) > 0`

// ChangeType restates the column from the table's own DDL, since MODIFY forgets whatever it is not told.
func (engine) ChangeType(
	s warehouse.Session, table manifests.Name, column manifests.Column, to manifests.Type,
) (change warehouse.TypeChange, err error) {
	ddl, err := s.One("SHOW CREATE TABLE " + s.Dialect.QuoteName(table))
	if err != nil {
		return change, err
	}
	from, to := typefit.Uncollated(column.Type), typefit.Uncollated(to)
	name := s.Dialect.Quote(column.Name)
	statement := "ALTER TABLE " + s.Dialect.QuoteName(table) + " MODIFY COLUMN " + name + " " + to.String()
	for line := range strings.Lines(ddl[1]) {
		attributes, declares := strings.CutPrefix(strings.TrimSpace(line), name+" "+from.String())
		if declares && typefit.Widens(from, to) && !reshapes(from, to) {
			change.InPlace = true
			statement += strings.TrimSuffix(attributes, ",")
		}
	}
	change.Statements = []string{statement}
	tooLong := isTooLongToIndex(to)
	query := fmt.Sprintf(inTheWayQuery,
		literal(table.Schema), literal(table.Table), literal(column.Name), tooLong, tooLong || from.Family != to.Family)
	err = s.Each(query, func(r warehouse.Row) { change.InTheWay = append(change.InTheWay, r[0]) })
	return change, err
}

// isTooLongToIndex goes by this: an index takes at most 3,072 bytes of a column, at up to four to a character.
func isTooLongToIndex(t manifests.Type) bool {
	hasLength := t.Family == manifests.Text || t.Family == manifests.Binary
	return hasLength && (t.Size == 0 || t.Size > 768 || strings.Contains(t.String(), "text"))
}
