package snowflake

import (
	"cmp"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/snowflakedb/gosnowflake"
	"github.com/youmark/pkcs8"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/querylog"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/warehouse"
	_ "github.com/feedgate/feedgate/internal/warehouse/snowflake/driverenv" // must run before the driver
)

// signIn is what a url, an entry of connections.toml and the policy's own keys can say, the later winning.
type signIn struct {
	Account       string `toml:"account"`
	User          string `toml:"user"`
	Password      string `toml:"password"`
	Host          string `toml:"host"`
	Port          port   `toml:"port"`
	Protocol      string `toml:"protocol"`
	Database      string `toml:"database"`
	Schema        string `toml:"schema"`
	Warehouse     string `toml:"warehouse"`
	Role          string `toml:"role"`
	Authenticator string `toml:"authenticator"`
	Token         string `toml:"token"`
	TokenFile     string `toml:"token_file_path"`
	KeyFile       string `toml:"private_key_file"`
	KeyPath       string `toml:"private_key_path"`
	Passphrase    string `toml:"private_key_file_pwd"`
	key           string

	IdentityProvider string `toml:"workload_identity_provider"`
	EntraResource    string `toml:"workload_identity_entra_resource"`
	ClientID         string `toml:"oauth_client_id"`
	ClientSecret     string `toml:"oauth_client_secret"`
	TokenURL         string `toml:"oauth_token_request_url"`
	Scope            string `toml:"oauth_scope"`
}

// A port is a number, with or without quotes.
type port int

func (p *port) UnmarshalText(text []byte) error {
	n, err := strconv.Atoi(string(text))
	*p = port(n)
	return err
}

func (s *signIn) takeURL(text string) error {
	if text == "" {
		return nil
	}
	u, err := url.Parse(text)
	if err != nil {
		return warehouse.BadURL("snowflake://user:password@account/DATABASE/SCHEMA?warehouse=NAME&role=NAME")
	}
	password, _ := u.User.Password()
	database, schema, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	s.User = cmp.Or(u.User.Username(), s.User)
	s.Password = cmp.Or(password, s.Password)
	s.Database = cmp.Or(database, s.Database)
	s.Schema = cmp.Or(schema, s.Schema)
	account, _, isHost := strings.Cut(u.Hostname(), ".snowflakecomputing.")
	if u.Port() != "" || isHost {
		s.Host = u.Hostname()
		_ = s.Port.UnmarshalText([]byte(u.Port()))
	}
	s.Account = cmp.Or(s.Account, account)
	fields := map[string]*string{
		"account": &s.Account, "protocol": &s.Protocol, "database": &s.Database, "schema": &s.Schema, "warehouse": &s.Warehouse,
		"role": &s.Role, "authenticator": &s.Authenticator, "token": &s.Token, "private_key_file": &s.KeyFile,
		"private_key_file_pwd": &s.Passphrase, "disableTelemetry": new(string),
		"workload_identity_provider": &s.IdentityProvider, "workload_identity_entra_resource": &s.EntraResource,
		"oauth_client_id": &s.ClientID, "oauth_client_secret": &s.ClientSecret,
		"oauth_token_request_url": &s.TokenURL, "oauth_scope": &s.Scope,
	}
	for key, values := range u.Query() {
		if fields[key] == nil {
			hint := problem.Suggest(key, slices.Sorted(maps.Keys(fields)))
			return problem.New("the url has the unknown parameter %q", key).Try("%s", hint)
		}
		*fields[key] = values[0]
	}
	return nil
}

func (s *signIn) takePolicy(c config.Connection, dir string) error {
	secrets := map[*string]secret.Value{
		&s.Token: c.Token, &s.key: c.PrivateKey, &s.Passphrase: c.Passphrase, &s.ClientSecret: c.ClientSecret,
	}
	for field, value := range secrets {
		text, err := value.Reveal()
		if err != nil {
			return err
		}
		*field = cmp.Or(text, *field)
	}
	file, err := secret.Expand(c.PrivateKeyFile)
	if file != "" && !filepath.IsAbs(file) {
		file = filepath.Join(dir, file)
	}
	s.KeyFile = cmp.Or(file, s.KeyFile, s.KeyPath)
	if err != nil {
		return err
	}
	for field, path := range map[*string]string{&s.key: s.KeyFile, &s.Token: s.TokenFile} {
		if path != "" && *field == "" {
			data, err := os.ReadFile(path)
			if err != nil {
				return problem.File(path, err)
			}
			*field = strings.TrimSpace(string(data))
		}
	}
	return nil
}

func (s *signIn) driverConfig() (cfg gosnowflake.Config, err error) {
	// Cursors and converted values go through text, which must keep every digit whatever the account's formats are.
	precise := "YYYY-MM-DD HH24:MI:SS.FF9"
	zoned := precise + " TZHTZM"
	cfg = gosnowflake.Config{
		Account: s.Account, User: s.User, Password: s.Password, Host: s.Host, Port: int(s.Port), Protocol: s.Protocol,
		Database: s.Database, Schema: s.Schema, Warehouse: s.Warehouse, Role: s.Role, Token: s.Token, Application: querylog.Marker,
		Params: map[string]*string{
			"QUERY_TAG": new(querylog.Marker), "CLIENT_TELEMETRY_ENABLED": new("false"),
			"DATE_OUTPUT_FORMAT": new("YYYY-MM-DD"), "TIME_OUTPUT_FORMAT": new("HH24:MI:SS.FF9"),
			"TIMESTAMP_NTZ_OUTPUT_FORMAT": &precise, "TIMESTAMP_OUTPUT_FORMAT": &zoned,
			"TIMESTAMP_LTZ_OUTPUT_FORMAT": &zoned, "TIMESTAMP_TZ_OUTPUT_FORMAT": &zoned,
			"BINARY_OUTPUT_FORMAT": new("HEX"), "BINARY_INPUT_FORMAT": new("HEX"), "AUTOCOMMIT": new("true"),
		},
		DisableTelemetry: true, // the session parameter does not yet cover sign-in

		ClientStoreTemporaryCredential: gosnowflake.ConfigBoolFalse, // or it would keep a token in the keyring
	}
	if account, _, regional := strings.Cut(s.Account, "."); regional { // such as xy12345.eu-west-1
		cfg.Account, cfg.Host = account, cmp.Or(s.Host, s.Account+".snowflakecomputing.com")
	}
	err = s.chooseMethod(&cfg)
	return cfg, err
}

func (s *signIn) chooseMethod(cfg *gosnowflake.Config) (err error) {
	method := strings.ToLower(s.Authenticator)
	switch {
	case method == "workload_identity":
		cfg.Authenticator = gosnowflake.AuthTypeWorkloadIdentityFederation
		cfg.WorkloadIdentityProvider, cfg.WorkloadIdentityEntraResource = s.IdentityProvider, s.EntraResource
		if !slices.Contains([]string{"aws", "azure", "gcp", "oidc"}, strings.ToLower(s.IdentityProvider)) {
			err = problem.New("workload identity needs a workload_identity_provider").Try("set it to aws, azure, gcp or oidc")
		}
	case method == "oauth_client_credentials":
		cfg.Authenticator = gosnowflake.AuthTypeOAuthClientCredentials
		cfg.OauthClientID, cfg.OauthClientSecret, cfg.OauthTokenRequestURL, cfg.OauthScope = s.ClientID, s.ClientSecret, s.TokenURL, s.Scope
		if s.ClientID == "" || s.ClientSecret == "" || s.TokenURL == "" {
			err = problem.New("OAuth client credentials are incomplete").
				Try("give oauth_client_id, oauth_client_secret and oauth_token_request_url")
		}
	case s.key != "":
		cfg.Authenticator = gosnowflake.AuthTypeJwt
		cfg.PrivateKey, err = parseKey(s.key, s.Passphrase)
	case method == "oauth":
		cfg.Authenticator = gosnowflake.AuthTypeOAuth
	case s.Token != "", method == "programmatic_access_token":
		cfg.Authenticator, cfg.Token = gosnowflake.AuthTypePat, cmp.Or(s.Token, s.Password)
	case method != "" && method != "snowflake":
		err = problem.New("the authenticator %q cannot run unattended", s.Authenticator).
			Try("sign in with a key pair, an access token, workload_identity or oauth_client_credentials")
	}
	return err
}

func parseKey(text, passphrase string) (*rsa.PrivateKey, error) {
	block, _ := pem.Decode([]byte(text))
	var key *rsa.PrivateKey
	err := errors.New("no PEM block")
	switch {
	case block == nil:
	case block.Type == "RSA PRIVATE KEY":
		key, err = x509.ParsePKCS1PrivateKey(block.Bytes)
	case block.Type != "ENCRYPTED PRIVATE KEY":
		key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes)
	case passphrase == "":
		return nil, problem.New("the private key is encrypted").Try(`add passphrase = "${SNOWFLAKE_KEY_PASSPHRASE}" to the connection`)
	default:
		key, err = pkcs8.ParsePKCS8PrivateKeyRSA(block.Bytes, []byte(passphrase))
	}
	if err != nil {
		return nil, problem.New("the private key cannot be read").
			Try("it must be an RSA key in PEM; if it is encrypted, check the passphrase")
	}
	return key, nil
}
