package store_test

import (
	"crypto/ed25519"
	"fmt"
	"io"
	"io/fs"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/feedgate/feedgate/internal/delivery/store"
	"github.com/feedgate/feedgate/internal/testbed"
)

func hostKey(t *testing.T) ssh.Signer {
	_, private, _ := ed25519.GenerateKey(nil)
	key, err := ssh.NewSignerFromKey(private)
	testbed.Check(t, err)
	return key
}

// listen serves connections on loopback, and returns the address.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testbed.Check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serve(conn)
		}
	}()
	return listener.Addr().String()
}

// passwordServer stands in for OpenSSH, which would need an account of the machine's for a password.
func passwordServer(key ssh.Signer, password string) func(net.Conn) {
	config := &ssh.ServerConfig{PasswordCallback: func(_ ssh.ConnMetadata, given []byte) (*ssh.Permissions, error) {
		if string(given) != password {
			return nil, fs.ErrPermission
		}
		return nil, nil
	}}
	config.AddHostKey(key)
	return func(conn net.Conn) {
		_, channels, requests, err := ssh.NewServerConn(conn, config)
		if err != nil {
			return
		}
		go ssh.DiscardRequests(requests)
		if asked, ok := <-channels; ok {
			channel, requests, _ := asked.Accept()
			_ = (<-requests).Reply(true, nil)
			_ = sftp.NewRequestServer(channel, sftp.InMemHandler()).Serve()
		}
	}
}

func TestSFTPWantsItsPasswordAndAKnownHost(t *testing.T) {
	key, known := hostKey(t), filepath.Join(t.TempDir(), "known_hosts")
	host := listen(t, passwordServer(key, "s3cr3t/pw"))
	silent := listen(t, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	t.Setenv("FEEDGATE_SFTP_KNOWN_HOSTS", known)
	t.Setenv("FEEDGATE_SFTP_KEY", "")
	t.Setenv("SSH_AUTH_SOCK", "")
	t.Setenv("HOME", t.TempDir())
	ours := knownhosts.Line([]string{host}, key.PublicKey())
	for _, c := range []struct{ knownHosts, url, want string }{
		{ours, "ana:s3cr3t%2Fpw@" + host, "matches no file"},
		{ours, "ana:s3cr3t-not@" + host, "unable to authenticate"},
		{"", "ana:s3cr3t%2Fpw@" + host, "is not known"},
		{knownhosts.Line([]string{host}, hostKey(t).PublicKey()), "ana:s3cr3t%2Fpw@" + host, "is not the one at " + known + ":1"},
		{ours, "ana@" + silent, "gave no answer in 2s"},
	} {
		testbed.Write(t, known, c.knownHosts)
		stores := store.Stores{Patience: 2 * time.Second}
		location, _ := stores.Resolve("", "sftp://"+c.url+"/*.csv")
		_, err := stores.Find(t.Context(), location)
		stores.Close()
		testbed.WantIn(t, err, c.want)
		testbed.Want(t, strings.Contains(fmt.Sprint(err), "s3cr3t"), "false")
	}
}
