package testbed

import (
	"compress/gzip"
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "github.com/feedgate/feedgate/internal/warehouse/snowflake/driverenv" // keeps that driver off the network
	"github.com/feedgate/feedgate/manifests"
)

// What a [Snowflake] accepts at sign-in.
const (
	SnowflakePassword = "s3cr3t-pw"
	SnowflakeToken    = "s3cr3t-token"
)

// A Snowflake speaks Snowflake's HTTP protocol to the real driver, and runs what it is sent on SQLite.
// Every result of more than a few rows comes in chunks.
type Snowflake struct {
	*Database
	Address string

	engine *sfEngine

	mu       sync.Mutex
	mood     Mood
	sessions map[string]*sfSession // by session token, and by master token
	waiting  map[string]*pending   // long-running queries and chunks, by path
	history  []loggedQuery
}

// A Mood is how a [Snowflake] behaves.
type Mood struct {
	PublicKey       *rsa.PublicKey // for sign-in by key pair
	Statuses        []int          // the next queries get these replies, and are not run
	Polls           int            // each query is still running this many times
	TokensExpire    bool           // after one query
	MuteOn          string         // a request whose path has this gets no reply
	Closed          []string       // views of ACCOUNT_USAGE that the role may not read
	NarrowFilters   bool           // INFORMATION_SCHEMA refuses to list a whole database
	StandardEdition bool           // it has no masking policies or tags
}

type pending struct {
	polls int
	reply sfReply
	chunk [][]*string
}

type sfReply struct {
	Success bool   `json:"success"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	Data    sfData `json:"data"`
}

type sfData struct {
	Token         string      `json:"token,omitempty"`
	SessionToken  string      `json:"sessionToken,omitempty"`
	MasterToken   string      `json:"masterToken,omitempty"`
	SessionID     int         `json:"sessionId,omitempty"`
	QueryID       string      `json:"queryId,omitempty"`
	SQLState      string      `json:"sqlState,omitempty"`
	Format        string      `json:"queryResultFormat,omitempty"`
	StatementType int         `json:"statementTypeId,omitempty"`
	RowType       []sfColumn  `json:"rowtype,omitempty"`
	RowSet        [][]*string `json:"rowset,omitempty"`
	Total         int         `json:"total"`
	Chunks        []sfChunk   `json:"chunks,omitempty"`
	ResultURL     string      `json:"getResultUrl,omitempty"`
}

type sfColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type sfChunk struct {
	URL      string `json:"url"`
	RowCount int    `json:"rowCount"`
}

// openSnowflake uses a schema of its own in the account that FEEDGATE_TEST_SNOWFLAKE_URL names, and else the stand-in.
func openSnowflake(t testing.TB) *Database {
	t.Helper()
	account := os.Getenv("FEEDGATE_TEST_SNOWFLAKE_URL")
	if account == "" {
		return NewSnowflake(t).Database
	}
	u, err := url.Parse(account)
	if err != nil || u.Port() == "" {
		t.Fatal("FEEDGATE_TEST_SNOWFLAKE_URL must be snowflake://user:password@HOST:443/DATABASE?account=NAME&warehouse=NAME")
	}
	database, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	schema := strings.ToUpper(UniqueName())
	u.Path = "/" + database
	admin := snowflakeAt(t, u.String(), "")
	admin.Must(t, "CREATE SCHEMA "+schema)
	t.Cleanup(func() { admin.Must(t, "DROP SCHEMA "+schema) })
	u.Path += "/" + schema
	return snowflakeAt(t, u.String(), schema)
}

func snowflakeAt(t testing.TB, url, schema string) *Database {
	dsn := strings.TrimPrefix(url, "snowflake://") + "&disableTelemetry=true"
	return &Database{connect(t, "snowflake", dsn), manifests.Snowflake, url, schema}
}

type connKey struct{}

// NewSnowflake starts a stand-in with the one database DB.
func NewSnowflake(t testing.TB) *Snowflake {
	t.Helper()
	s := &Snowflake{engine: newEngine(t), sessions: map[string]*sfSession{}, waiting: map[string]*pending{}}
	server := httptest.NewUnstartedServer(s)
	server.Config.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	server.Config.ConnState = s.noteClosed
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		for _, session := range s.sessions {
			session.close()
		}
	})
	s.Address = server.Listener.Addr().String()
	s.Database = s.As(t, "loader")
	return s
}

// As signs in as a user.
func (s *Snowflake) As(t testing.TB, user string) *Database {
	url := fmt.Sprintf("snowflake://%s:%s@%s/DB/PUBLIC?account=x&protocol=http", user, SnowflakePassword, s.Address)
	return snowflakeAt(t, url, "PUBLIC")
}

// SetMood changes how it behaves from now on.
func (s *Snowflake) SetMood(m Mood) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mood = m
}

// noteClosed rolls back the transaction of a client that has died, as Snowflake does after some minutes.
func (s *Snowflake) noteClosed(c net.Conn, state http.ConnState) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		if state == http.StateClosed && session.client == c {
			go session.rollBack()
		}
	}
}

func (s *Snowflake) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var body struct {
		SQL  string `json:"sqlText"`
		Data signIn `json:"data"`
	}
	_ = json.NewDecoder(r.Body).Decode(&body) // a GET has none
	_, token, _ := strings.Cut(strings.TrimSuffix(r.Header.Get("Authorization"), `"`), `Token="`)
	s.mu.Lock()
	mood, session, waiting := s.mood, s.sessions[token], s.waiting[r.URL.Path]
	isQuery := r.URL.Path == "/queries/v1/query-request"
	if isQuery && len(mood.Statuses) > 0 {
		s.mood.Statuses = mood.Statuses[1:]
	}
	s.mu.Unlock()

	reply := sfReply{Success: true}
	switch {
	case mood.MuteOn != "" && strings.Contains(r.URL.Path, mood.MuteOn):
		<-r.Context().Done()
		return
	case isQuery && len(mood.Statuses) > 0:
		w.WriteHeader(mood.Statuses[0])
		return
	case waiting != nil && waiting.chunk != nil:
		writeChunk(w, waiting.chunk)
		return
	case waiting != nil:
		waiting.polls--
		if waiting.polls > 0 {
			reply = stillRunning(r.URL.Path)
		} else {
			reply = waiting.reply
		}
	case r.URL.Path == "/session/v1/login-request":
		reply = s.login(body.Data, r.URL.Query().Get("roleName"), mood)
	case session == nil:
		reply = sfReply{Code: "390112", Message: "Your session has expired. Please login again."}
	case r.URL.Path == "/session/token-request":
		reply.Data = sfData{SessionToken: s.issueToken(session), MasterToken: token}
	case r.URL.Path == "/session":
		session.close()
	case isQuery:
		reply = s.query(r, session, token, body.SQL, mood)
	}
	_ = json.NewEncoder(w).Encode(reply)
}

type signIn struct {
	User          string `json:"LOGIN_NAME"`
	Password      string `json:"PASSWORD"`
	Authenticator string `json:"AUTHENTICATOR"`
	Token         string `json:"TOKEN"`
	Parameters    struct {
		Tag string `json:"QUERY_TAG"`
	} `json:"SESSION_PARAMETERS"`
}

func (s *Snowflake) login(in signIn, role string, mood Mood) sfReply {
	ok := in.Password == SnowflakePassword
	switch in.Authenticator {
	case "PROGRAMMATIC_ACCESS_TOKEN":
		ok = in.Token == SnowflakeToken
	case "SNOWFLAKE_JWT":
		dot := strings.LastIndexByte(in.Token, '.')
		signature, _ := base64.RawURLEncoding.DecodeString(in.Token[dot+1:])
		sum := sha256.Sum256([]byte(in.Token[:dot]))
		ok = mood.PublicKey != nil && rsa.VerifyPKCS1v15(mood.PublicKey, crypto.SHA256, sum[:], signature) == nil
	}
	if !ok {
		return sfReply{Code: "390100", Message: "Incorrect username or password was specified."}
	}
	session, err := s.engine.session(strings.ToUpper(in.User), strings.ToUpper(role), in.Parameters.Tag)
	if err != nil {
		return sfReply{Code: "390400", Message: err.Error()}
	}
	return sfReply{Success: true, Data: sfData{Token: s.issueToken(session), MasterToken: s.issueToken(session), SessionID: 1}}
}

func (s *Snowflake) issueToken(session *sfSession) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	token := UniqueName()
	s.sessions[token] = session
	return token
}

func stillRunning(path string) sfReply {
	return sfReply{Success: true, Code: "333334", Data: sfData{ResultURL: path}}
}

const chunkRows = 25

func (s *Snowflake) query(r *http.Request, session *sfSession, token, text string, mood Mood) sfReply {
	s.mu.Lock()
	session.client = r.Context().Value(connKey{}).(net.Conn)
	history := slices.Clone(s.history)
	s.mu.Unlock()
	data, err := session.run(text, mood, history)
	data.QueryID, data.Format, data.Total = UniqueName(), "json", len(data.RowSet)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.history = append(s.history, loggedQuery{data.QueryID, text, session.user, session.tag, err == nil})
	if mood.TokensExpire {
		delete(s.sessions, token)
	}
	if err != nil {
		refusal := &sfError{"002003", err.Error()}
		errors.As(err, &refusal)
		state := "42000"
		if strings.Contains(refusal.message, badValue) || strings.Contains(refusal.message, "constraint failed") {
			refusal.code, state = "100038", "22018"
		}
		return sfReply{Code: refusal.code, Message: refusal.message, Data: sfData{QueryID: data.QueryID, SQLState: state}}
	}
	inline := min(len(data.RowSet), 3)
	for chunk := range slices.Chunk(data.RowSet[inline:], max(chunkRows, data.Total/8)) {
		path := "/chunks/" + UniqueName()
		s.waiting[path] = &pending{chunk: chunk}
		data.Chunks = append(data.Chunks, sfChunk{"http://" + r.Host + path, len(chunk)})
	}
	data.RowSet = data.RowSet[:inline]
	reply := sfReply{Success: true, Data: data}
	if mood.Polls == 0 {
		return reply
	}
	path := "/queries/" + data.QueryID + "/result"
	s.waiting[path] = &pending{polls: mood.Polls, reply: reply}
	return stillRunning(path)
}

// writeChunk writes rows as Snowflake stores them: compressed, and without the outer brackets.
func writeChunk(w http.ResponseWriter, rows [][]*string) {
	encoded, _ := json.Marshal(rows)
	zipped := gzip.NewWriter(w)
	_, _ = zipped.Write(encoded[1 : len(encoded)-1])
	_ = zipped.Close()
}
