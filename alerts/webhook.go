package alerts

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/feedgate/feedgate/grader"
)

// webhookFindings is the size at which the list is cut, since many servers refuse a body of a megabyte.
const webhookFindings = 256 << 10

type webhook struct{ url, secret hidden }

// Webhook posts the alert as JSON, signed as Standard Webhooks if there is a secret ("whsec_" and base64).
func Webhook(url, secret string) Notifier { return newNotifier(webhook{hide(url), hide(secret)}) }

func (w webhook) send(ctx context.Context, client *http.Client, a Alert) (string, error) {
	headline := a.Headline()
	text := a.text(60_000)
	all := a.Findings
	a.Findings = []grader.Finding{}
	for size := 0; len(a.Findings) < len(all) && size < webhookFindings; {
		next := all[len(a.Findings)]
		encoded, _ := json.Marshal(next)
		a.Findings = append(a.Findings, next)
		size += len(encoded)
	}
	body, err := json.Marshal(struct {
		Version int `json:"version"`
		Alert
		Omitted  int    `json:"omitted_findings,omitempty"`
		Headline string `json:"headline"`
		Text     string `json:"text"`
	}{1, a, len(all) - len(a.Findings), headline, text})
	if err != nil {
		return "", err
	}
	timestamp := strconv.FormatInt(a.now().Unix(), 10)
	header := http.Header{"Webhook-Id": {a.ID}, "Webhook-Timestamp": {timestamp}}
	if w.secret() != "" {
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(w.secret(), "whsec_"))
		if err != nil || len(key) == 0 {
			return "", errors.New("the signing secret is not whsec_ followed by base64")
		}
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(a.ID + "." + timestamp + "."))
		mac.Write(body)
		header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	}
	return "", request{method: http.MethodPost, url: w.url, header: header, body: body, secrets: []hidden{w.secret}}.do(ctx, client)
}
