package config

import (
	"github.com/feedgate/feedgate/grader"
	"github.com/feedgate/feedgate/internal/secret"
)

// A Destination is somewhere that alerts go.
type Destination struct {
	Type       string        `toml:"type"`
	URL        secret.Value  `toml:"url"`
	Token      secret.Value  `toml:"token"`
	Channel    string        `toml:"channel"`
	APIURL     secret.Value  `toml:"api_url"`
	Secret     secret.Value  `toml:"secret"`
	Severities []grader.Band `toml:"severities"`
	Owners     []string      `toml:"owners"`
}

// OnCall is filled in with the on-call features.
type OnCall struct{}
