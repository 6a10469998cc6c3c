package warehouse

import (
	"github.com/feedgate/feedgate/internal/rows"
)

// A Standing is how a load relates to those that its target has had.
type Standing int

// The standings.
const (
	NewLoad  Standing = iota
	Retry             // it is in the target already
	ReusedID          // its id went in with other rows
	Repeat            // it has a new id, and the rows of the feed's last load
)

// A past is what the records of a target say about one load.
type past struct {
	standing Standing
	earlier  string // the id of the load that decided the standing
	note     string

	seen     int64 // the number of the last record
	void     bool  // the target has lost the rows that the records tell of
	replaces bool  // there is a record under this feed and id
}

// records are the few that bear on one load.
type records struct {
	sameID   *record
	sameRows *record // of those that are named after their rows
	last     *record // of the feed
	format1  map[string]bool
	lastOf1  string
	seen     int64
	moved    bool // some load put rows in
}

func (job Append) isIn(r record) bool {
	return r.digest == job.Identity.Full.Digest() || r.kept == job.Identity.Kept.Digest()
}

func (job Append) readRecords(log appendLog) (found records, err error) {
	found.format1 = map[string]bool{}
	id, full, kept := job.id(), job.Identity.Full.Digest(), job.Identity.Kept.Digest()
	err = log.eachRecord(job.Target, func(r record) {
		found.seen = max(found.seen, r.seq)
		found.moved = found.moved || r.rows > 0 || r.feed == ""
		switch r.feed {
		case "":
			found.format1[r.id], found.lastOf1 = true, r.id
		case job.Feed:
			if found.last = &r; r.id == id {
				found.sameID = &r
			}
			if r.id == r.digest && (r.digest == full || r.kept == kept) {
				found.sameRows = &r
			}
		}
	})
	return found, err
}

// lookBack reads the records first and the target second: a load that commits in between must not look like a target that was emptied.
func (p *Plan) lookBack(s session, log appendLog) (past, error) {
	found, err := p.job.readRecords(log)
	if err != nil {
		return past{}, err
	}
	v := past{seen: found.seen, replaces: found.sameID != nil}
	if v.void, err = p.hasLostItsRows(s, found); err != nil || v.void || p.job.Again {
		return v, err
	}
	switch job := p.job; {
	case job.LoadID == "" && found.sameRows != nil:
		v.standing, v.earlier = Retry, found.sameRows.id
	case found.sameID != nil && job.isIn(*found.sameID), found.sameID == nil && found.format1[job.id()]:
		v.standing, v.earlier = Retry, job.id()
	case found.sameID != nil && found.sameID.rows > 0: // a run that came before the rows did has not used its id up
		v.standing, v.earlier = ReusedID, job.id()
	case found.last != nil && job.isIn(*found.last) && job.Identity.Full.Rows > 0:
		v.standing, v.earlier = Repeat, found.last.id
	case found.last == nil && len(found.format1) > 0:
		err = p.compareWithFormat1(s, found, &v)
	}
	return v, err
}

func (p *Plan) hasLostItsRows(s session, found records) (bool, error) {
	switch {
	case !p.exists:
		return found.moved || found.seen > 0, nil
	case !found.moved, p.terms.hidesRows:
		return false, nil
	}
	r, err := s.one("SELECT 1 FROM " + s.Dialect.QuoteName(p.job.Target) + " LIMIT 1")
	if err != nil && s.engine.fault(err) == denied { // to a role that may only write, the records are all there is to go by
		return false, nil
	}
	return err == nil && r == nil, err
}

func (p *Plan) compareWithFormat1(s session, found records, v *past) (err error) {
	if p.job.LoadID != "" && !rows.IsFormat1Digest(found.lastOf1) {
		return nil
	}
	if p.format1 == "" {
		if p.format1, err = s.format1Digest(p.job.Source, p.job.Checked); err != nil {
			return err
		}
		if err := s.checkUnchanged(p.job); err != nil {
			return err
		}
	}
	switch {
	case p.format1 == "":
		v.note = "This server cannot compute the digest that an earlier feedgate knew its loads by, so this load counts as new."
	case p.job.LoadID == "" && found.format1[p.format1]:
		if v.standing, v.earlier = Retry, p.format1; p.job.Checked.Where != "" {
			v.note = "An earlier feedgate recorded that load by the rows that meet where. If the other rows are new, pass --again."
		}
	case p.format1 == found.lastOf1 && p.job.Identity.Full.Rows > 0:
		v.standing, v.earlier = Repeat, p.format1
	}
	return nil
}
