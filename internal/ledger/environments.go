package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"

	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// An Environment is the set of models that was last built somewhere.
type Environment struct {
	Name        string            `json:"name"`
	At          time.Time         `json:"at"`
	Fingerprint string            `json:"fingerprint"`
	Others      map[string]string `json:"others"` // the other environments' fingerprints at the time
	Stored      []storedModel     `json:"models"`
}

// A storedModel is a [lineage.ModelDef] in a stored format.
type storedModel struct {
	Name            string             `json:"name"`
	Table           manifests.Name     `json:"table"`
	File            string             `json:"file"`
	SQL             string             `json:"sql,omitempty"`
	Source          bool               `json:"source,omitempty"`
	Columns         []manifests.Column `json:"columns,omitempty"`
	Known           []string           `json:"known,omitempty"`
	Incremental     bool               `json:"incremental,omitempty"`
	Unreadable      string             `json:"unreadable,omitempty"`
	DependsOn       []string           `json:"depends_on,omitempty"`
	RowSettings     string             `json:"row_settings,omitempty"`
	StorageSettings string             `json:"storage_settings,omitempty"`
	Description     string             `json:"description,omitempty"`
}

// NewEnvironment returns one that has these models, and is not yet saved.
func NewEnvironment(models []lineage.ModelDef) *Environment {
	e := &Environment{Others: map[string]string{}}
	for _, m := range models {
		e.Stored = append(e.Stored, storedModel(m))
	}
	encoded, _ := json.Marshal(e.Stored)
	sum := sha256.Sum256(encoded)
	e.Fingerprint = hex.EncodeToString(sum[:12])
	return e
}

// Models returns its models. A nil environment has none.
func (e *Environment) Models() (models []lineage.ModelDef) {
	for i := 0; e != nil && i < len(e.Stored); i++ {
		models = append(models, lineage.ModelDef(e.Stored[i]))
	}
	return models
}

// Environments are those that have been applied, by name.
type Environments map[string]*Environment

// Fingerprint is empty for an environment that has not been applied.
func (all Environments) Fingerprint(name string) string {
	if all[name] == nil {
		return ""
	}
	return all[name].Fingerprint
}

// Environments reads them all.
func (t *Tx) Environments() (Environments, error) {
	list, err := records[*Environment](t, `SELECT body FROM feedgate_environments`)
	all := Environments{}
	for _, e := range list {
		all[e.Name] = e
	}
	return all, err
}

// SaveEnvironment stores one under a name.
func (t *Tx) SaveEnvironment(name string, e *Environment) error {
	e.Name = name
	return put(t, "feedgate_environments", name, e)
}
