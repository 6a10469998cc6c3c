package alerts

import (
	"context"
	"net/http"
)

type heartbeat struct{ url hidden }

// Heartbeat fetches a URL, whatever the alert, to tell a monitor that the sender is alive.
func Heartbeat(url string) Notifier { return newNotifier(heartbeat{hide(url)}) }

func (h heartbeat) send(ctx context.Context, client *http.Client, _ Alert) (string, error) {
	return "", request{method: http.MethodGet, url: h.url}.do(ctx, client)
}
