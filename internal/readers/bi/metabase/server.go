package metabase

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/feedgate/feedgate/internal/readers/bi/api"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/manifests"
)

// Fetch reads the questions and dashboards of every collection that an API key may see.
func Fetch(ctx context.Context, c *api.Client, d manifests.Dialect) ([]artefact.Query, error) {
	if err := c.SendToken("X-API-KEY", ""); err != nil {
		return nil, err
	}
	collections, err := c.Get(ctx, "/api/collection")
	if err == nil && !collections.IsList() {
		err = c.Unlike("/api/collection")
	}
	l, asked := newLibrary(d), map[key]bool{}
	l.fetch = func(k key) {
		if err == nil && !asked[k] {
			asked[k] = true
			err = l.fetchFrom(ctx, c, k)
		}
	}
	for _, collection := range collections.Items() {
		items, failure := itemsOf(ctx, c, collection.Text("id"))
		if err = cmp.Or(err, failure); err != nil {
			return nil, err
		}
		for _, item := range items {
			switch item.Text("model") {
			case "card", "dataset", "metric":
				l.find(card, item.Text("id"))
			case "dashboard":
				l.find(dashboard, item.Text("id"))
			}
		}
	}
	queries := l.queries() // which asks for whatever else they need
	return queries, err
}

func itemsOf(ctx context.Context, c *api.Client, collection string) ([]*artefact.Node, error) {
	id := func(n *artefact.Node) string { return n.Text("model") + n.Text("id") }
	return c.All(id, func(_, have int) (api.Page, error) {
		n, err := c.Get(ctx, fmt.Sprintf("/api/collection/%s/items?limit=200&offset=%d", url.PathEscape(collection), have))
		if n.IsList() {
			return api.Page{Items: n.Items()}, err
		}
		return api.Page{Items: n.Items("data"), Total: n.Get("total")}, err
	})
}

// pages has where people see each kind.
var pages = map[kind]string{card: "/question/", dashboard: "/dashboard/"}

// fetchFrom leaves what has been deleted to be a gap.
func (l *library) fetchFrom(ctx context.Context, c *api.Client, k key) error {
	id := url.PathEscape(k.id)
	path := "/api/" + string(k.kind) + "/" + id
	if k.kind == database {
		path += "/metadata?include_hidden=true"
	}
	n, err := c.Get(ctx, path)
	if err == nil {
		l.add(k.kind, n, artefact.Reader{File: c.Name, Link: c.Link(pages[k.kind] + id)})
	}
	if api.HasStatus(err, http.StatusNotFound) {
		return nil
	}
	return err
}
