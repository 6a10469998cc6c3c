package testbed

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"
)

// What an [Inbox] expects.
const (
	SlackToken    = "xoxb-s3cr3t"
	RoutingKey    = "s3cr3t00000000000000000000000000"
	SigningSecret = "whsec_czNjcjN0LXMzY3IzdC1zM2NyM3QtczNjcjN0"
)

// An Inbox plays the alert services, and refuses what is past their documented limits.
//
// The first part of a path is the service: slack, bot, pagerduty, teams, webhook or heartbeat.
// The second names the destination, and any more is taken for the URL's secret.
type Inbox struct {
	URL string

	mu       sync.Mutex
	messages []Message
	count    int
	statuses map[string]int
}

// A Message is one request that a service accepted.
type Message struct {
	To       string // the destination
	Headline string // as a phone would show it
	Text     string
	Link     string
	Thread   string // in Slack, the message that it replies to
	Receipt  string
	Action   string // PagerDuty's
	Key      string // PagerDuty's dedup_key, or the webhook's id
	Body     string
}

// Mute is a status for [Inbox.Reply] that means no reply at all.
const Mute = -1

// NewInbox starts the services.
func NewInbox(t testing.TB) *Inbox {
	in := &Inbox{statuses: map[string]int{}}
	server := httptest.NewServer(in)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	in.URL = server.URL
	return in
}

// Reply makes a destination answer with an HTTP status. A 429 asks for ten minutes' pause, and 200 mends it.
func (in *Inbox) Reply(to string, status int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.statuses[to] = status
}

// Take returns the messages since the last call, by destination and then in order.
func (in *Inbox) Take() (messages []Message) {
	in.mu.Lock()
	defer in.mu.Unlock()
	messages, in.messages = in.messages, nil
	slices.SortStableFunc(messages, func(a, b Message) int { return strings.Compare(a.To, b.To) })
	return messages
}

func (in *Inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	path := append(strings.Split(r.URL.Path, "/"), "")
	m := Message{To: path[2], Body: string(body)}
	in.mu.Lock()
	status := in.statuses[m.To]
	in.mu.Unlock()
	switch {
	case status == Mute:
		<-r.Context().Done()
		return
	case status > http.StatusOK:
		if status == http.StatusTooManyRequests {
			w.Header().Set("Retry-After", "600")
		}
		http.Error(w, "refused "+r.URL.String(), status) // some servers echo the secret
		return
	}
	read := map[string]func(*Message, *http.Request) error{
		"slack": readSlack, "bot": readBot, "pagerduty": readPagerDuty, "teams": readTeams, "webhook": readWebhook,
		"heartbeat": func(*Message, *http.Request) error { return nil },
	}[path[1]]
	if strings.HasSuffix(r.URL.Path, "/auth.test") && strings.Contains(m.Body, SlackToken) {
		_, _ = io.WriteString(w, `{"ok":true}`)
		return
	}
	err = errors.Join(err, read(&m, r))
	if err != nil && path[1] == "bot" {
		_, _ = fmt.Fprintf(w, `{"ok":false,"error":%q}`, err)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.count++
	m.Receipt = fmt.Sprintf("1800000000.%06d", in.count)
	in.messages = append(in.messages, m)
	_, _ = fmt.Fprintf(w, `{"ok":true,"ts":%q}`, m.Receipt)
}

func readSlack(m *Message, _ *http.Request) error {
	var body struct {
		Text   string
		Blocks json.RawMessage
	}
	if err := json.Unmarshal([]byte(m.Body), &body); err != nil {
		return err
	}
	return m.takeBlocks(body.Text, body.Blocks)
}

func readBot(m *Message, _ *http.Request) error {
	form, _ := url.ParseQuery(m.Body)
	m.Thread = form.Get("thread_ts")
	switch {
	case form.Get("token") != SlackToken:
		return errors.New("invalid_auth")
	case form.Get("channel") == "#busy":
		return errors.New("rate_limited")
	case !strings.HasPrefix(form.Get("channel"), "#"):
		return errors.New("channel_not_found")
	}
	return m.takeBlocks(form.Get("text"), []byte(form.Get("blocks")))
}

func (m *Message) takeBlocks(text string, encoded []byte) error {
	var blocks []struct {
		Text     *struct{ Type, Text string }
		Elements []struct{ URL string }
	}
	if json.Unmarshal(encoded, &blocks) != nil || len(blocks) > 50 || len(text) > 4000 {
		return errors.New("invalid_blocks")
	}
	var texts []string
	for _, b := range blocks {
		if b.Text == nil {
			m.Link = b.Elements[0].URL
			continue
		}
		length := utf8.RuneCountInString(b.Text.Text)
		if length == 0 || length > 3000 || b.Text.Type != "plain_text" {
			return errors.New("invalid_blocks")
		}
		texts = append(texts, b.Text.Text)
	}
	all := strings.Join(texts, "\n")
	switch {
	case len(all) > 12_000:
		return errors.New("msg_blocks_too_long")
	case strings.ContainsAny(text+all, "<>"):
		return errors.New("an unescaped bracket could mention someone")
	default:
		shown := strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace
		m.Headline, m.Text = shown(text), shown(all)
		return nil
	}
}

func readPagerDuty(m *Message, _ *http.Request) error {
	var e struct {
		RoutingKey string `json:"routing_key"`
		Action     string `json:"event_action"`
		Key        string `json:"dedup_key"`
		Payload    struct {
			Summary, Source, Severity string
			Details                   struct{ Alert string } `json:"custom_details"`
		}
		Links []struct{ Href string }
	}
	err := json.Unmarshal([]byte(m.Body), &e)
	p := e.Payload
	complete := p.Summary != "" && p.Source != "" && slices.Contains([]string{"critical", "error", "warning", "info"}, p.Severity)
	if err != nil || e.RoutingKey != RoutingKey || e.Key == "" || len(e.Key) > 255 || len(m.Body) > 512<<10 ||
		utf8.RuneCountInString(p.Summary) > 1024 || e.Action != "resolve" && (e.Action != "trigger" || !complete) {
		return errors.New("invalid event")
	}
	for _, link := range e.Links {
		m.Link = link.Href
	}
	m.Headline, m.Text, m.Action, m.Key = p.Summary, p.Details.Alert, e.Action, e.Key
	return nil
}

func readTeams(m *Message, _ *http.Request) error {
	var body struct {
		Type        string
		Attachments []struct {
			ContentType string
			Content     struct {
				Body    []struct{ Inlines []struct{ Text string } }
				Actions []struct{ URL string }
			}
		}
	}
	if json.Unmarshal([]byte(m.Body), &body) != nil || body.Type != "message" || len(m.Body) > 28_000 ||
		len(body.Attachments) != 1 || body.Attachments[0].ContentType != "application/vnd.microsoft.card.adaptive" {
		return errors.New("invalid card")
	}
	var lines []string
	for _, block := range body.Attachments[0].Content.Body {
		lines = append(lines, block.Inlines[0].Text)
	}
	for _, action := range body.Attachments[0].Content.Actions {
		m.Link = action.URL
	}
	m.Headline, m.Text = strings.Join(lines[:2], "\n"), strings.Join(lines, "\n")
	return nil
}

func readWebhook(m *Message, r *http.Request) error {
	key, _ := base64.StdEncoding.DecodeString(strings.TrimPrefix(SigningSecret, "whsec_"))
	mac := hmac.New(sha256.New, key)
	m.Key = r.Header.Get("webhook-id")
	mac.Write([]byte(m.Key + "." + r.Header.Get("webhook-timestamp") + "." + m.Body))
	if m.Key == "" || r.Header.Get("webhook-signature") != "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)) {
		return errors.New("bad signature")
	}
	var body struct{ Headline, Text, Link string }
	err := json.Unmarshal([]byte(m.Body), &body)
	m.Headline, m.Text, m.Link = body.Headline, body.Text, body.Link
	return err
}
