package testbed

import (
	"io"
	"net"
	"net/url"
	"sync"
	"testing"
)

// Proxy returns the URL with a relay in place of its server. Before it passes on each thing that a client
// sends, the relay calls step, and it drops the connection instead if that returns false.
func Proxy(t testing.TB, to string, step func(sent []byte) bool) string {
	t.Helper()
	u, err := url.Parse(to)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	var turn sync.Mutex
	inTurn := func(sent []byte) bool {
		turn.Lock()
		defer turn.Unlock()
		return step(sent)
	}
	go func(server string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go relay(client, server, inTurn)
		}
	}(u.Host)
	u.Host = listener.Addr().String()
	return u.String()
}

func relay(client net.Conn, address string, step func([]byte) bool) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := client.Read(buffer)
		if err != nil || !step(buffer[:n]) {
			return
		}
		if _, err := server.Write(buffer[:n]); err != nil {
			return
		}
	}
}
