package alerts

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// teamsMessage leaves room under Teams' 28 KB for the card around the text.
const teamsMessage = 24_000

type teams struct{ url hidden }

// Teams posts an Adaptive Card to a Microsoft Teams workflow.
func Teams(url string) Notifier { return newNotifier(teams{hide(url)}) }

// A cardElement is a RichTextBlock or one of its TextRuns. Unlike a TextBlock, these take no Markdown.
type cardElement struct {
	Type    string        `json:"type"`
	Text    string        `json:"text,omitempty"`
	Weight  string        `json:"weight,omitempty"`
	Inlines []cardElement `json:"inlines,omitempty"`
}

type cardAction struct {
	Type  string `json:"type"`
	Title string `json:"title"`
	URL   string `json:"url"`
}

type card struct {
	Type    string        `json:"type"`
	Version string        `json:"version"`
	Body    []cardElement `json:"body"`
	Actions []cardAction  `json:"actions,omitempty"`
}

type teamsAttachment struct {
	ContentType string  `json:"contentType"`
	ContentURL  *string `json:"contentUrl"`
	Content     card    `json:"content"`
}

type teamsEnvelope struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

func paragraph(text, weight string) cardElement {
	return cardElement{Type: "RichTextBlock", Inlines: []cardElement{{Type: "TextRun", Text: text, Weight: weight}}}
}

func (t teams) send(ctx context.Context, client *http.Client, a Alert) (string, error) {
	size := func(line string) int {
		encoded, _ := json.Marshal(paragraph(line, ""))
		return len(encoded)
	}
	c := card{Type: "AdaptiveCard", Version: "1.2", Body: []cardElement{paragraph(a.firstLine(), "Bolder"), paragraph(a.secondLine(), "")}}
	budget := teamsMessage - size(a.Headline()) - size(strings.Join(a.closing(), "")) - size(a.Link)
	for _, line := range slices.Concat(a.fit(budget, size), a.closing()) {
		c.Body = append(c.Body, paragraph(line, ""))
	}
	if a.Link != "" {
		c.Actions = []cardAction{{"Action.OpenUrl", "Open", a.Link}}
	}
	attachment := teamsAttachment{ContentType: "application/vnd.microsoft.card.adaptive", Content: c}
	return "", postJSON(ctx, client, t.url, teamsEnvelope{"message", []teamsAttachment{attachment}})
}
