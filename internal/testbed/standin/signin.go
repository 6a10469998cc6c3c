package standin

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// What a [Server] accepts at sign-in.
const (
	Password     = "s3cr3t-pw"
	Token        = "s3cr3t-token"
	ClientID     = "the-client"
	ClientSecret = "s3cr3t-client"
	// IdentityToken is an unsigned JWT with an issuer and a subject, for workload identity by OIDC.
	IdentityToken = "eyJhbGciOiJIUzI1NiJ9.eyJpc3MiOiJpIiwic3ViIjoicyJ9.s3cr3t00"
)

// TokenPath is where a [Server] plays the identity provider, for OAuth's client credentials.
const TokenPath = "/oauth/token"

const accessToken = "s3cr3t-access"

func issueAccessToken(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if id, secret, _ := r.BasicAuth(); id != ClientID || secret != ClientSecret {
		http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
		return
	}
	_, _ = fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer"}`, accessToken)
}

type credentials struct {
	User          string                     `json:"LOGIN_NAME"`
	Password      string                     `json:"PASSWORD"`
	Authenticator string                     `json:"AUTHENTICATOR"`
	Provider      string                     `json:"PROVIDER"`
	Token         string                     `json:"TOKEN"`
	Parameters    map[string]json.RawMessage `json:"SESSION_PARAMETERS"`
}

func (c credentials) areRight(key *rsa.PublicKey) bool {
	switch c.Authenticator {
	case "PROGRAMMATIC_ACCESS_TOKEN":
		return c.Token == Token
	case "WORKLOAD_IDENTITY":
		return c.Provider == "OIDC" && c.Token == IdentityToken
	case "SNOWFLAKE_JWT":
		dot := strings.LastIndexByte(c.Token, '.')
		signature, _ := base64.RawURLEncoding.DecodeString(c.Token[dot+1:])
		sum := sha256.Sum256([]byte(c.Token[:dot]))
		return key != nil && rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], signature) == nil
	}
	return c.Password == Password || c.Token == accessToken
}

func (s *Server) login(c credentials, role string) reply {
	if !c.areRight(s.mood.PublicKey) {
		return reply{Code: "390100", Message: "Incorrect username or password was specified."}
	}
	parameters := map[string]string{}
	for key, value := range c.Parameters {
		parameters[key] = strings.Trim(string(value), `"`)
	}
	session, err := s.signIn(strings.ToUpper(c.User), strings.ToUpper(cmp.Or(role, c.User)), parameters)
	if err != nil {
		return reply{Code: "390400", Message: err.Error()}
	}
	return reply{Success: true, Data: data{Token: s.issueToken(session), MasterToken: s.issueToken(session), SessionID: 1}}
}
