package grafana

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/feedgate/feedgate/internal/readers/bi/api"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/manifests"
)

// Fetch reads every dashboard that a service account's token may see.
func Fetch(ctx context.Context, c *api.Client, _ manifests.Dialect) (queries []artefact.Query, err error) {
	if err := c.SendToken("Authorization", "Bearer "); err != nil {
		return nil, err
	}
	listed, err := c.All(func(n *artefact.Node) string { return n.Text("uid") }, func(page, _ int) (api.Page, error) {
		n, err := c.Get(ctx, fmt.Sprintf("/api/search?type=dash-db&limit=1000&page=%d", page+1))
		if err == nil && !n.IsList() {
			err = c.Unlike("/api/search")
		}
		return api.Page{Items: n.Items()}, err
	})
	get := func(path, uid string) *artefact.Node {
		n, failure := c.Get(ctx, path+url.PathEscape(uid))
		if !api.HasStatus(failure, http.StatusNotFound) { // which has been deleted since it was listed
			err = errors.Join(err, failure)
		}
		return n
	}
	library := func(uid string) *artefact.Node { return get("/api/library-elements/", uid).Get("result", "model") }
	for i := 0; i < len(listed) && err == nil; i++ {
		uid := listed[i].Text("uid")
		by := artefact.Reader{Name: listed[i].Text("title"), File: c.Name, Link: c.Link("/d/" + url.PathEscape(uid))}
		queries = append(queries, readDashboard(get("/api/dashboards/uid/", uid), by, library)...)
	}
	return queries, err
}
