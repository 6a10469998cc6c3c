package ledger

import "time"

// An Incident is the trouble of one feed, or of the feeds of one group, from its first alert to its all-clear.
type Incident struct {
	Name     string    `json:"name"` // the feed or the group; one incident is open for each
	ID       string    `json:"id"`
	OpenedAt time.Time `json:"opened_at"`
	Feeds    []string  `json:"feeds"` // those still in trouble
	Joined   int       `json:"joined"`
	Paged    bool      `json:"paged,omitempty"`
	Joins    []string  `json:"joins,omitempty"` // each a reader and the new type of a key that it joins on
	Told     []string  `json:"told,omitempty"`  // the destinations that have heard of it

	RemindedAt time.Time  `json:"reminded_at"`
	QuietUntil time.Time  `json:"quiet_until,omitzero"`
	QuietedBy  *Signature `json:"quieted_by,omitempty"`
}

// Incidents returns the open incidents.
func (t *Tx) Incidents() ([]*Incident, error) {
	return records[*Incident](t, `SELECT body FROM feedgate_incidents ORDER BY name`)
}

// SaveIncident stores an incident, or forgets it once no feed is left in it.
func (t *Tx) SaveIncident(i *Incident) error {
	if len(i.Feeds) == 0 {
		return t.exec(`DELETE FROM feedgate_incidents WHERE name = $1`, i.Name)
	}
	return put(t, "feedgate_incidents", i.Name, i)
}
