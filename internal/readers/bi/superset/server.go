package superset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/feedgate/feedgate/internal/readers/bi/api"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/lineage"
	"github.com/feedgate/feedgate/manifests"
)

// Fetch reads every chart, dashboard and dataset that a token or a user may see.
func Fetch(ctx context.Context, c *api.Client, d manifests.Dialect) ([]artefact.Query, error) {
	s := session{Client: c}
	if err := s.signIn(ctx); err != nil {
		return nil, err
	}
	var found site
	tiles := map[string][]tile{} // by dashboard
	err := s.each(ctx, "dataset", true, func(id string, n *artefact.Node) {
		by := s.reader(n, "", "/explore/?datasource_type=table&datasource_id="+id)
		found.datasets = append(found.datasets, datasetOf(by, id, n.Text("database", "database_name"), n))
	})
	if err != nil {
		return nil, err
	}
	err = s.each(ctx, "chart", false, func(id string, n *artefact.Node) {
		by := s.reader(n, n.Text("slice_name"), "/explore/?slice_id="+id)
		found.charts = append(found.charts, &chart{by, id, n.Text("datasource_id"), paramsOf(n)})
		for _, board := range n.Items("dashboards") {
			tiles[board.Text("id")] = append(tiles[board.Text("id")], tile{id, id})
		}
	})
	if err != nil {
		return nil, err
	}
	err = s.each(ctx, "dashboard", true, func(id string, n *artefact.Node) {
		by := s.reader(n, n.Text("dashboard_title"), "/superset/dashboard/"+id+"/")
		filters := n.Get("json_metadata").Embedded().Items("native_filter_configuration")
		found.dashboards = append(found.dashboards, dashboard{by, tiles[id], filters})
	})
	return found.queries(d), err
}

type session struct{ *api.Client }

// signIn prefers a user, since Superset's tokens last a quarter of an hour unless it is set up otherwise.
func (s session) signIn(ctx context.Context) error {
	if s.Settings.User.IsZero() {
		return s.SendToken("Authorization", "Bearer ")
	}
	user, noUser := s.Settings.User.Reveal()
	password, noPassword := s.Settings.Password.Reveal()
	body, err := json.Marshal(struct {
		User     string `json:"username"`
		Password string `json:"password"`
		Provider string `json:"provider"`
	}{user, password, "db"})
	if err = errors.Join(noUser, noPassword, err); err != nil {
		return err
	}
	answer, err := s.Post(ctx, "/api/v1/security/login", body)
	s.Send("Authorization", "Bearer "+answer.Text("access_token"))
	return err
}

func (s session) get(ctx context.Context, path string) (*artefact.Node, error) {
	n, err := s.Get(ctx, path)
	if api.HasStatus(err, http.StatusUnauthorized) && s.signIn(ctx) == nil {
		return s.Get(ctx, path)
	}
	return n, err
}

// each visits the objects of one kind. A list has too little of some, which are then asked for one by one.
func (s session) each(ctx context.Context, kind string, inFull bool, visit func(id string, n *artefact.Node)) error {
	path := "/api/v1/" + kind + "/"
	listed, err := s.All(func(n *artefact.Node) string { return n.Text("id") }, func(page, _ int) (api.Page, error) {
		n, err := s.get(ctx, path+"?q="+url.QueryEscape(fmt.Sprintf("(page:%d,page_size:100)", page)))
		if err == nil && !n.Get("result").IsList() {
			err = s.Unlike(path)
		}
		return api.Page{Items: n.Items("result"), Total: n.Get("count")}, err
	})
	for _, n := range listed {
		id := url.PathEscape(n.Text("id"))
		if inFull {
			answer, err := s.get(ctx, path+id)
			if err != nil {
				return err
			}
			n = answer.Get("result")
		}
		visit(id, n)
	}
	return err
}

func (s session) reader(n *artefact.Node, name, page string) artefact.Reader {
	owner := n.Get("owners").Item(0)
	fullName := strings.TrimSpace(owner.Text("first_name") + " " + owner.Text("last_name"))
	ownerName := cmp.Or(fullName, owner.Text("email"))
	return artefact.Reader{Name: name, Kind: lineage.Dashboard, Owner: ownerName, File: s.Name, Link: s.Link(page)}
}
