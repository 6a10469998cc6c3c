package snowflake_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/youmark/pkcs8"

	"github.com/feedgate/feedgate/internal/config"
	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/testbed"
	"github.com/feedgate/feedgate/internal/testbed/standin"
	"github.com/feedgate/feedgate/internal/warehouse"
	"github.com/feedgate/feedgate/internal/warehouse/engines"
	"github.com/feedgate/feedgate/internal/warehouse/enginetest"
	"github.com/feedgate/feedgate/internal/warehouse/snowflake"
	"github.com/feedgate/feedgate/internal/warehouse/sqltext"
	"github.com/feedgate/feedgate/manifests"
)

func TestEngine(t *testing.T) { enginetest.Run(t, snowflake.Open, manifests.Snowflake) }

func connect(c config.Connection) (*warehouse.DB, error) {
	return engines.Open("w", c, ".", slog.New(slog.DiscardHandler))
}

func open(t testing.TB, c config.Connection) *warehouse.DB {
	t.Helper()
	db, err := connect(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

func at(url string) config.Connection { return config.Connection{URL: secret.New(url)} }

func TestSnowflakeCatalogueInEveryMood(t *testing.T) {
	t.Parallel()
	columns := make([]string, 100) // so that it comes in chunks
	for i := range columns {
		columns[i] = fmt.Sprint("c", i, " int")
	}
	for name, mood := range map[string]standin.Mood{
		"plain":         {},
		"long-running":  {Polls: 3},
		"token expiry":  {TokensExpire: true},
		"429":           {Statuses: []int{429}},
		"503":           {Statuses: []int{503}},
		"too much data": {NarrowFilters: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testbed.NewSnowflake(t)
			s.Must(t, "CREATE TABLE t ("+sqltext.List(columns)+", PRIMARY KEY (c7, c2))",
				"CREATE TABLE unseen (a int)")
			gate := s.NewRole(t)
			gate.Grant(t, "check")
			s.Must(t, "REVOKE ALL ON TABLE unseen FROM ROLE "+gate.Name)
			s.SetMood(mood)
			c, err := open(t, at(gate.URL)).Catalog(t.Context(), []string{"t"})
			if err != nil || len(c.Tables) != 1 {
				t.Fatalf("%d tables, %v", len(c.Tables), err)
			}
			table := c.Tables[0]
			got := fmt.Sprint(table.Name, len(table.Columns), table.Columns[99].Type, table.PrimaryKey)
			if got != "DB.PUBLIC.T 100 number(38,0) [C7 C2]" {
				t.Error(got)
			}
		})
	}
}

func TestSnowflakeSignIn(t *testing.T) {
	s, dir := testbed.NewSnowflake(t), t.TempDir()
	key, _ := rsa.GenerateKey(rand.Reader, 2048)
	s.SetMood(standin.Mood{PublicKey: &key.PublicKey})
	write := func(name, text string) string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(dir, name)
	}
	encode := func(kind, passphrase string) string {
		der, _ := pkcs8.MarshalPrivateKey(key, []byte(passphrase), nil)
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	encrypted := write("key.p8", encode("ENCRYPTED PRIVATE KEY", "s3cr3t-phrase"))
	bareURL := strings.Replace(s.URL, ":"+standin.Password, "", 1) + "&role=loader"
	bare := secret.New(bareURL)
	host, port, _ := strings.Cut(s.Address, ":")
	write("connections.toml", fmt.Sprintf("[prod]\naccount = 'x'\nuser = 'loader'\nhost = '%s'\nport = %s\nprotocol = 'http'\nrole = "+
		"'loader'\n"+
		"private_key_file = '%s'\nprivate_key_file_pwd = 's3cr3t-phrase'", host, port, encrypted))
	t.Setenv("SNOWFLAKE_HOME", dir)
	withPhrase := func(phrase string) config.Connection {
		return config.Connection{URL: bare, PrivateKeyFile: encrypted, Passphrase: secret.New(phrase)}
	}
	withURL := func(parameters, token string) config.Connection {
		return config.Connection{URL: secret.New(bareURL + parameters), Token: secret.New(token)}
	}
	asClient := func(clientSecret string) config.Connection {
		return withURL("&authenticator=oauth_client_credentials&oauth_token_request_url=http://"+s.Address+standin.TokenPath+
			"&oauth_client_id="+standin.ClientID+"&oauth_client_secret="+clientSecret, "")
	}

	for name, c := range map[string]struct {
		config.Connection
		want string
	}{
		"password":         {at(s.URL), ""},
		"token":            {config.Connection{URL: bare, Token: secret.New(standin.Token)}, ""},
		"key":              {config.Connection{URL: bare, PrivateKey: secret.New(encode("PRIVATE KEY", ""))}, ""},
		"encrypted key":    {withPhrase("s3cr3t-phrase"), ""},
		"profile":          {config.Connection{Profile: "prod"}, ""},
		"OAuth client":     {asClient(standin.ClientSecret), ""},
		"workload":         {withURL("&authenticator=workload_identity&workload_identity_provider=oidc", standin.IdentityToken), ""},
		"which workload":   {withURL("&authenticator=workload_identity", ""), "workload_identity_provider"},
		"wrong client":     {asClient("s3cr3t-no"), "invalid_client"},
		"wrong password":   {at(strings.Replace(s.URL, "-pw", "-no", 1)), "Incorrect username or password"},
		"wrong token":      {config.Connection{URL: bare, Token: secret.New("s3cr3t-no")}, "Incorrect username or password"},
		"wrong passphrase": {withPhrase("s3cr3t-no"), "private key cannot be read"},
	} {
		db, err := connect(c.Connection)
		if err == nil {
			_, err = db.Catalog(t.Context(), nil)
			db.Close()
		}
		got := fmt.Sprint(err)
		if (err == nil) != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, "s3cr3t") {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

// Left to itself, the driver would wait for minutes or hours.
func TestSnowflakeThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	for _, muteOn := range []string{"refused", "/login-request", "/queries", "/chunks"} {
		t.Run(muteOn, func(t *testing.T) {
			t.Parallel()
			s := testbed.NewSnowflake(t)
			s.Must(t, "CREATE TABLE t (a int, b int, c int, d int, e int)")
			s.SetMood(standin.Mood{MuteOn: muteOn})
			c := at(s.URL)
			if muteOn == "refused" {
				c = at(strings.Replace(s.URL, s.Address, "127.0.0.1:1", 1))
			}
			_ = c.Timeout.UnmarshalText([]byte("500ms"))
			if _, err := open(t, c).Catalog(t.Context(), nil); fmt.Sprint(err) != "connection w: no answer within 500ms" {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestProfilesAreWhereSnowflakesToolsLook(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("SNOWFLAKE_HOME", "")
	settings, err := os.UserConfigDir()
	testbed.Check(t, err)
	found := func(dir, file, text string) error {
		testbed.Check(t, os.MkdirAll(dir, 0o700))
		testbed.Check(t, os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
		_, err := connect(config.Connection{Profile: "none"})
		return err
	}
	testbed.WantIn(t, problem.Hint(found(filepath.Join(settings, "snowflake"), "config.toml", "[connections.cli]")), "cli")
	testbed.WantIn(t, problem.Hint(found(filepath.Join(settings, "snowflake"), "connections.toml", "[system]")), "system")
	testbed.WantIn(t, problem.Hint(found(filepath.Join(home, ".snowflake"), "connections.toml", "[dotted]")), "dotted")
	t.Setenv("SNOWFLAKE_HOME", "~/chosen")
	testbed.WantIn(t, problem.Hint(found(filepath.Join(home, "chosen"), "connections.toml", "[chosen]")), "chosen")
}
