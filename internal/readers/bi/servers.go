package bi

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/readers/bi/api"
	"github.com/feedgate/feedgate/internal/readers/bi/artefact"
	"github.com/feedgate/feedgate/internal/readers/bi/grafana"
	"github.com/feedgate/feedgate/internal/readers/bi/metabase"
	"github.com/feedgate/feedgate/internal/readers/bi/superset"
	"github.com/feedgate/feedgate/internal/readers/source"
	"github.com/feedgate/feedgate/internal/sql/dialect"
	"github.com/feedgate/feedgate/internal/words"
	"github.com/feedgate/feedgate/manifests"
)

// fetchers has a line for each type of server.
var fetchers = map[string]func(context.Context, *api.Client, manifests.Dialect) ([]artefact.Query, error){
	"grafana":  grafana.Fetch,
	"metabase": metabase.Fetch,
	"superset": superset.Fetch,
}

func checkType(name string, s config.Server) error {
	if fetchers[s.Type] == nil {
		return problem.New("server %q has the unknown type %q", name, s.Type).
			Try("%s", problem.Suggest(s.Type, slices.Sorted(maps.Keys(fetchers))))
	}
	return nil
}

// Fetch reads all of a server's dashboards and charts, or else fails. It changes nothing there.
func Fetch(ctx context.Context, name string, s config.Server, d manifests.Dialect) ([]artefact.Query, error) {
	if err := checkType(name, s); err != nil {
		return nil, err
	}
	client, err := api.New(name, s)
	if err != nil {
		return nil, err
	}
	return fetchers[s.Type](ctx, client, dialect.OrDefault(d))
}

func onServers(o source.Options) (found source.Found, err error) {
	for _, name := range slices.Sorted(maps.Keys(o.Servers)) {
		if err := checkType(name, o.Servers[name]); err != nil {
			return found, problem.At(o.Place("servers"), "%w", err)
		}
		listing := o.Listings[name]
		found.Add(Sources(o, listing.Queries))
		switch age := o.Now.Sub(listing.At); {
		case listing.At.IsZero():
			found.Hidden = "the server " + name + " has not been read yet"
		case age > o.OldestAllowed():
			found.Hidden = fmt.Sprintf("the list from the server %s is %s old", name, words.Span(age))
		}
	}
	return found, nil
}
