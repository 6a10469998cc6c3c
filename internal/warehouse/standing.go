package warehouse

// A Standing is how a load relates to those that its target has had.
type Standing int

// The standings.
const (
	NewLoad  Standing = iota
	Retry             // it is in the target already
	ReusedID          // its id went in with other rows
	Repeat            // it has a new id, and the rows of the feed's last load
)

// A comparison is what the records of a target say about one load.
type comparison struct {
	standing Standing
	earlier  string // the id of the load that decided the standing
	note     string

	lastTurn      int64 // of the feed, where there are claims
	lastSeq       int64 // the number of the last record
	targetEmptied bool  // the target has lost the rows that the records tell of
	overtaken     bool  // it went in before, and another load has since
	idRecorded    bool  // there is a record under this feed and id
}

// relatedRecords are the few that bear on one load.
type relatedRecords struct {
	sameID        *loadRecord
	sameRows      *loadRecord // of those that are named after their rows
	last          *loadRecord // of the feed
	format1IDs    map[string]bool
	lastFormat1ID string
	lastSeq       int64
	lastTurn      int64
	hadRows       bool // some load of the feed had these rows
	anyRows       bool // some load put rows in
}

func (job Append) hasRowsOf(r loadRecord) bool {
	return r.digest == job.Identity.Full.Digest() || r.keptDigest == job.Identity.Kept.Digest()
}

func (job Append) readRecords(s Session, log AppendLog) (found relatedRecords, err error) {
	found.format1IDs = map[string]bool{}
	id := job.id()
	found.lastTurn, err = log.eachRecord(s, job, func(r loadRecord) {
		found.lastSeq = max(found.lastSeq, r.seq)
		found.anyRows = found.anyRows || r.rows > 0 || r.feed == ""
		switch r.feed {
		case "":
			found.format1IDs[r.id] = true
			found.lastFormat1ID = r.id
		case job.Feed:
			found.last = &r
			found.hadRows = found.hadRows || job.hasRowsOf(r)
			if r.id == id {
				found.sameID = &r
			}
			if r.id == r.digest && job.hasRowsOf(r) {
				found.sameRows = &r
			}
		}
	})
	return found, err
}

// compareWithEarlierLoads reads the records first and the target second:
// a load that commits in between must not look like a target that was emptied.
func (p *Plan) compareWithEarlierLoads(s Session, log AppendLog) (comparison, error) {
	job := p.job
	found, err := job.readRecords(s, log)
	if err != nil {
		return comparison{}, err
	}
	c := comparison{lastTurn: found.lastTurn, lastSeq: found.lastSeq, idRecorded: found.sameID != nil}
	c.targetEmptied, err = p.targetWasEmptied(s, found)
	c.overtaken = !c.targetEmptied && job.returnsToEarlierRows(found)
	if err != nil || c.targetEmptied || job.Again || c.overtaken {
		return c, err
	}
	switch {
	case job.LoadID == "" && found.sameRows != nil:
		c.standing, c.earlier = Retry, found.sameRows.id
	case found.sameID != nil && job.hasRowsOf(*found.sameID), found.sameID == nil && found.format1IDs[job.id()]:
		c.standing, c.earlier = Retry, job.id()
	case found.sameID != nil && found.sameID.rows > 0: // a run that came before the rows did has not used its id up
		c.standing, c.earlier = ReusedID, job.id()
	case found.last != nil && job.hasRowsOf(*found.last) && job.Identity.Full.Rows > 0:
		c.standing, c.earlier = Repeat, found.last.id
	case found.last == nil && len(found.format1IDs) > 0:
		err = p.compareWithFormat1(s, found, &c)
	}
	return c, err
}

// returnsToEarlierRows reports whether the rows went in before another load did, and this is not surely a retry of that time.
// In a merge with nothing to say which is newest, to skip them could be as wrong as to load them.
func (job Append) returnsToEarlierRows(found relatedRecords) bool {
	if !found.hadRows || job.hasRowsOf(*found.last) || job.Identity.Full.Rows == 0 {
		return false
	}
	return job.Again || job.LoadID == "" && job.Settings.Merges() && job.Settings.NewestBy == ""
}

func (p *Plan) targetWasEmptied(s Session, found relatedRecords) (bool, error) {
	hasRecords := found.anyRows || found.lastSeq > 0
	if !p.targetExists && hasRecords {
		// The plan is older than the records, and a load among them may have made the target.
		c, err := s.catalogFor(p.job)
		if err != nil {
			return false, err
		}
		if _, exists := c.find(p.job.Target); !exists {
			return true, nil
		}
	}
	if !found.anyRows || p.rules.HidesRows {
		return false, nil
	}
	hasRows, err := s.HasRows(p.job.Target, true) // to a role that may only write, the records are all there is to go by
	return err == nil && !hasRows, err
}
