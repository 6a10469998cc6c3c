package ledger

import (
	"time"

	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/readers"
	"github.com/feedgate/feedgate/lineage"
)

// Queries returns the statements that refreshes have read from a connection's history.
func (t *Tx) Queries(connection string) ([]querylog.Statement, error) {
	return records[querylog.Statement](t, `SELECT body FROM feedgate_queries WHERE connection = $1 ORDER BY id`, connection)
}

// SaveQuery stores a statement, after merge has combined it with what was stored before, if anything.
func (t *Tx) SaveQuery(connection string, s querylog.Statement, merge func(stored, s querylog.Statement) querylog.Statement) error {
	id := s.ID()
	stored, _, err := record[querylog.Statement](t, `SELECT body FROM feedgate_queries WHERE connection = $1 AND id = $2`, connection, id)
	if err != nil {
		return err
	}
	return write(t, `INSERT INTO feedgate_queries (body, connection, id) VALUES ($1, $2, $3)
		ON CONFLICT (connection, id) DO UPDATE SET body = excluded.body`, merge(stored, s), connection, id)
}

// Cover returns how much of a connection's history has been read.
func (t *Tx) Cover(connection string) (querylog.Cover, error) {
	c, _, err := record[querylog.Cover](t, `SELECT body FROM feedgate_meta WHERE name = $1`, "cover "+connection)
	if err == nil {
		c.To, err = t.Mark("refresh " + connection)
	}
	return c, err
}

// SaveCover replaces it. Its end is kept where format 1 has it.
func (t *Tx) SaveCover(connection string, c querylog.Cover) error {
	if err := put(t, "feedgate_meta", "cover "+connection, c); err != nil {
		return err
	}
	return t.SetMark("refresh "+connection, c.To)
}

// A ListHealth is the state of the referenced-column list at the last check, kept for the digest.
type ListHealth struct {
	BuiltAt time.Time     `json:"built_at"`
	Newest  time.Time     `json:"newest,omitzero"` // of the query history in it
	Stale   string        `json:"stale,omitempty"`
	Gaps    int           `json:"gaps"`
	First   []lineage.Gap `json:"first,omitempty"`
}

// ListHealth returns what was last saved, or the zero value.
func (t *Tx) ListHealth() (ListHealth, error) {
	h, _, err := record[ListHealth](t, `SELECT body FROM feedgate_meta WHERE name = 'list'`)
	return h, err
}

// SaveListHealth replaces it.
func (t *Tx) SaveListHealth(h ListHealth) error { return put(t, "feedgate_meta", "list", h) }

// ServerListing returns what was last read from a BI server, or the zero value.
func (t *Tx) ServerListing(server string) (readers.Listing, error) {
	l, _, err := record[readers.Listing](t, `SELECT body FROM feedgate_meta WHERE name = $1`, "server "+server)
	return l, err
}

// SaveServerListing replaces it.
func (t *Tx) SaveServerListing(server string, l readers.Listing) error {
	return put(t, "feedgate_meta", "server "+server, l)
}
