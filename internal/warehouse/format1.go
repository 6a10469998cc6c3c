package warehouse

import (
	"context"
	"strings"

	"github.com/feedgate/feedgate/internal/rows"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
)

// Format1Digest is what format 1 knew the delivery by, so that a retry across the upgrade is known as one.
// It is empty if the server cannot compute it, as MySQL cannot once it has lost MD5.
func (d *DB) Format1Digest(ctx context.Context, stage Stage, req rows.Request) (string, error) {
	return within(ctx, d, d.queryTimeout, func(s Session) (string, error) { return s.format1Digest(stage, req) })
}

func (s Session) format1Digest(stage Stage, req rows.Request) (string, error) {
	upgrader, ok := s.db.engine.(Format1Upgrader)
	if !ok {
		return "", nil
	}
	table := stage.Arrived
	req.Columns = stage.arrivedNames(req.Columns)
	scan := scanner{Session: s, table: StageOf(table), req: rows.Request{Where: req.Where, Cursor: req.Cursor, After: req.After}}
	sum := upgrader.Format1Sum(sqltext.Map(req.Columns, scan.column))
	r, err := s.One("SELECT count(*), " + s.AsText(sum) + " FROM " + scan.from())
	kind := s.classify(err)
	if kind == Refused || kind == Denied {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	var parts []string
	for _, name := range req.Columns {
		parts = append(parts, name, upgrader.Format1Type(typeOf(table, name)))
	}
	parts = append(parts, r[0]+":"+r[1])
	return string(rows.HashOf(strings.Join(parts, "\x00"))), nil
}

// compareWithFormat1 finds the standing of a load whose feed has only records of format 1 to go by.
func (p *Plan) compareWithFormat1(s Session, found relatedRecords, c *comparison) (err error) {
	if p.job.LoadID != "" && !rows.IsFormat1Digest(found.lastFormat1ID) {
		return nil
	}
	if p.format1Digest == "" {
		if p.format1Digest, err = s.format1Digest(p.job.Source, p.job.Checked); err != nil {
			return err
		}
		if err := s.checkUnchanged(p.job); err != nil {
			return err
		}
	}
	digest := p.format1Digest
	switch {
	case digest == "":
		c.note = "This server cannot compute the digest that an earlier feedgate knew its loads by, so this load counts as new."
	case p.job.LoadID == "" && found.format1IDs[digest]:
		c.standing, c.earlier = Retry, digest
		if p.job.Checked.Where != "" {
			c.note = "An earlier feedgate recorded that load by the rows that meet where. If the other rows are new, pass --again."
		}
	case digest == found.lastFormat1ID && p.job.Identity.Full.Rows > 0:
		c.standing, c.earlier = Repeat, digest
	}
	return nil
}
