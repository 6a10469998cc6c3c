// Package standin stands in for Snowflake. It speaks Snowflake's HTTP protocol to the real driver, and keeps rows in SQLite.
// Start with [New]. Only tests import it.
//
// It follows Snowflake's documentation in what each role may see and do, in locks and consistency, and in masks and history.
// It cannot show that Snowflake accepts a statement.
package standin

import (
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"database/sql"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Server starts with the one schema DB.PUBLIC. Every result of more than a few rows comes in chunks.
type Server struct {
	Address string

	*account
	sessions map[string]*session // by session token, and by master token
	waiting  map[string]*pending // long-running queries and chunks, by path
}

// A Mood is how a [Server] behaves.
type Mood struct {
	PublicKey    *rsa.PublicKey // for sign-in by key pair
	Statuses     []int          // the next queries get these replies, and are not run
	Polls        int            // each query is still running this many times
	TokensExpire bool           // after one query
	MuteOn       string         // a request whose path has this gets no reply

	StandardEdition bool // it has no masks, materialized views or access history
	NarrowFilters   bool // INFORMATION_SCHEMA refuses to list a whole database
	ShortFormats    bool // the account's output formats cut dates, times and bytes short
	ReadsLag        bool // a new session sees no later commit until it writes under a lock
	CommitTogether  int  // no transaction commits until so many are ready to
	MostHistory     int  // a scan of more queries than this times out
}

type pending struct {
	polls int
	reply reply
	rows  [][]*string
}

type reply struct {
	Success bool   `json:"success"`
	Code    string `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
	Data    data   `json:"data"`
}

type data struct {
	Token         string         `json:"token,omitempty"`
	SessionToken  string         `json:"sessionToken,omitempty"`
	MasterToken   string         `json:"masterToken,omitempty"`
	SessionID     int            `json:"sessionId,omitempty"`
	QueryID       string         `json:"queryId,omitempty"`
	SQLState      string         `json:"sqlState,omitempty"`
	Format        string         `json:"queryResultFormat,omitempty"`
	StatementType int            `json:"statementTypeId,omitempty"`
	RowType       []resultColumn `json:"rowtype,omitempty"`
	RowSet        [][]*string    `json:"rowset,omitempty"`
	Total         int            `json:"total"`
	Chunks        []chunk        `json:"chunks,omitempty"`
	ResultURL     string         `json:"getResultUrl,omitempty"`
}

type resultColumn struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

type chunk struct {
	URL      string `json:"url"`
	RowCount int    `json:"rowCount"`
}

type connKey struct{}

// New starts a server that lasts as long as the test.
func New(t testing.TB) *Server {
	t.Helper()
	const settings = "?_pragma=journal_mode(wal)&_pragma=synchronous(off)&_pragma=legacy_alter_table(on)&_pragma=temp_store(memory)"
	rows, err := sql.Open("sqlite", filepath.Join(t.TempDir(), "snowflake.db")+settings)
	if err != nil {
		t.Fatal(err)
	}
	rows.SetMaxIdleConns(0) // a session's temporary tables end with it
	s := &Server{account: newAccount(rows), sessions: map[string]*session{}, waiting: map[string]*pending{}}
	server := httptest.NewUnstartedServer(s)
	server.Config.ConnContext = func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, connKey{}, c) }
	server.Config.ConnState = s.noteClosed
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, session := range s.sessions {
			_ = session.conn.Close()
		}
		_ = rows.Close()
	})
	s.Address = server.Listener.Addr().String()
	return s
}

// SetMood changes how it behaves from now on.
func (s *Server) SetMood(m Mood) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.mood, s.committing = m, 0
}

// Backdate enters queries in the history as if they had run.
func (s *Server) Backdate(queries ...Query) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, q := range queries {
		(&session{account: s.account}).record(q)
	}
}

// noteClosed rolls back the transaction of a client that has died, as Snowflake does after some minutes.
func (s *Server) noteClosed(c net.Conn, state http.ConnState) {
	if state != http.StateClosed {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		if session.client == c {
			session.aborts++
			session.rollBack()
		}
	}
}

type request struct {
	SQL  string      `json:"sqlText"`
	Data credentials `json:"data"`
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == TokenPath {
		issueAccessToken(w, r)
		return
	}
	var body request
	_ = json.NewDecoder(r.Body).Decode(&body) // a GET has none
	s.mu.Lock()
	if s.mood.MuteOn != "" && strings.Contains(r.URL.Path, s.mood.MuteOn) {
		s.mu.Unlock()
		<-r.Context().Done()
		return
	}
	defer s.mu.Unlock()
	waiting := s.waiting[r.URL.Path]
	switch {
	case r.URL.Path == queryPath && len(s.mood.Statuses) > 0:
		w.WriteHeader(s.mood.Statuses[0])
		s.mood.Statuses = s.mood.Statuses[1:]
	case waiting != nil && waiting.rows != nil:
		writeChunk(w, waiting.rows)
	default:
		_ = json.NewEncoder(w).Encode(s.answer(r, body))
	}
}

const queryPath = "/queries/v1/query-request"

func (s *Server) answer(r *http.Request, body request) reply {
	_, token, _ := strings.Cut(strings.TrimSuffix(r.Header.Get("Authorization"), `"`), `Token="`)
	session, waiting := s.sessions[token], s.waiting[r.URL.Path]
	switch {
	case waiting != nil && waiting.polls > 1:
		waiting.polls--
		return stillRunning(r.URL.Path)
	case waiting != nil:
		return waiting.reply
	case r.URL.Path == "/session/v1/login-request":
		return s.login(body.Data, r.URL.Query().Get("roleName"))
	case session == nil:
		return reply{Code: "390112", Message: "Your session has expired. Please login again."}
	case r.URL.Path == "/session/token-request":
		return reply{Success: true, Data: data{SessionToken: s.issueToken(session), MasterToken: token}}
	case r.URL.Path == "/session":
		session.rollBack()
		session.catchUp()
		_ = session.conn.Close()
	case r.URL.Path == queryPath:
		if s.mood.TokensExpire {
			delete(s.sessions, token)
		}
		session.client = r.Context().Value(connKey{}).(net.Conn)
		return s.query(session, body.SQL, r.Host)
	}
	return reply{Success: true}
}

func (s *Server) issueToken(session *session) string {
	token := rand.Text()
	s.sessions[token] = session
	return token
}

func stillRunning(path string) reply {
	return reply{Success: true, Code: "333334", Data: data{ResultURL: path}}
}

const chunkRows = 25

func (s *Server) query(session *session, text, host string) reply {
	r, err := session.run(text)
	if err != nil {
		return refused(err)
	}
	d := data{QueryID: rand.Text(), Format: "json", Total: len(r.rows)}
	for _, name := range r.names {
		d.RowType = append(d.RowType, resultColumn{name, "text"})
	}
	if r.isDML {
		d.StatementType, d.RowType[0].Type = 0x3100, "fixed"
	}
	d.RowSet = r.rows[:min(len(r.rows), 3)]
	for rows := range slices.Chunk(r.rows[len(d.RowSet):], max(chunkRows, d.Total/8)) {
		path := "/chunks/" + rand.Text()
		s.waiting[path] = &pending{rows: rows}
		d.Chunks = append(d.Chunks, chunk{"http://" + host + path, len(rows)})
	}
	done := reply{Success: true, Data: d}
	if s.mood.Polls == 0 {
		return done
	}
	path := "/queries/" + d.QueryID + "/result"
	s.waiting[path] = &pending{polls: s.mood.Polls, reply: done}
	return stillRunning(path)
}

func refused(err error) reply {
	r := &refusal{"000904", "42000", err.Error()} // one of SQLite's
	if strings.Contains(r.message, badValue) || strings.Contains(r.message, "constraint failed") {
		r.code, r.state = "100038", "22018"
	}
	errors.As(err, &r)
	return reply{Code: r.code, Message: r.message, Data: data{QueryID: rand.Text(), SQLState: r.state}}
}

// writeChunk writes rows as Snowflake stores them: compressed, and without the outer brackets.
func writeChunk(w http.ResponseWriter, rows [][]*string) {
	encoded, _ := json.Marshal(rows)
	zipped := gzip.NewWriter(w)
	_, _ = zipped.Write(encoded[1 : len(encoded)-1])
	_ = zipped.Close()
}
