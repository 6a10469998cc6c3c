package testbed

import (
	"errors"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
)

// UseTestCredentials gives this process, and those that it starts, the keys that the S3 servers take, and no others.
var UseTestCredentials = sync.OnceFunc(func() {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "s3cr3t-key", "AWS_SESSION_TOKEN": "", "AWS_EC2_METADATA_DISABLED": "true",
	} {
		_ = os.Setenv(name, value)
	}
})

func started(t testing.TB, server func() (*process, error)) *process {
	t.Helper()
	SkipIfShort(t)
	p, err := server()
	if errors.Is(err, errNotInstalled) {
		t.Skip(err)
	}
	Check(t, err)
	return p
}

var seaweedFS = sync.OnceValues(func() (*process, error) {
	return start("seaweedfs", func(p *process) recipe {
		const identities = `{"identities": [{"name": "t", "actions": ["Admin"],
			"credentials": [{"accessKey": "test", "secretKey": "s3cr3t-key"}]}]}`
		serve := strings.Fields(`weed server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64
			-master.peers=none -volume.max=100 -s3 -s3.port.iceberg=0 -s3.config=s3.json -s3.port=` + p.port)
		serve = append(serve, "-s3.port.grpc="+freePort())
		for _, part := range []string{"-master", "-volume", "-filer"} {
			serve = append(serve, part+".port="+freePort(), part+".port.grpc="+freePort())
		}
		ping := func() error {
			answer, err := http.Get("http://127.0.0.1:" + p.port + "/healthz")
			if err == nil {
				err = answer.Body.Close()
			}
			return err
		}
		return recipe{setUp: []string{"sh", "-c", `echo "$0" >s3.json`, identities}, serve: serve, signal: "KILL", ping: ping}
	})
})

// SeaweedFS returns the endpoint of a real S3 server, which has no bucket at first.
func SeaweedFS(t testing.TB) string {
	t.Helper()
	UseTestCredentials()
	return "http://127.0.0.1:" + started(t, seaweedFS).port
}

// The host has two keys, and is known by the one that a client would not choose.
const sshSetUp = `ssh-keygen -q -N '' -t ed25519 -f host && ssh-keygen -q -N '' -t ecdsa -f other &&
	ssh-keygen -q -N '' -t ed25519 -f key && echo "[127.0.0.1]:$0 $(cat host.pub)" >known_hosts`

var openSSH = sync.OnceValues(func() (*process, error) {
	p, err := start("", func(p *process) recipe {
		p.keepsUser = true                  // since the account of nobody cannot be signed in to
		_ = os.MkdirAll("/run/sshd", 0o755) // which it needs only as root
		serve := []string{"sshd", "-D", "-e", "-f", "/dev/null"}
		for _, option := range []string{
			"ListenAddress 127.0.0.1:" + p.port, "HostKey " + p.dir + "/host", "HostKey " + p.dir + "/other", "PidFile none", "UsePAM no",
			"AuthorizedKeysFile " + p.dir + "/key.pub", "StrictModes no", "Subsystem sftp internal-sftp", "ForceCommand internal-sftp",
			"MaxStartups 100",
		} {
			serve = append(serve, "-o", option)
		}
		ping := func() error {
			conn, err := net.Dial("tcp", "127.0.0.1:"+p.port)
			if err == nil {
				err = conn.Close()
			}
			return err
		}
		return recipe{setUp: []string{"sh", "-c", sshSetUp, p.port}, serve: serve, signal: "TERM", ping: ping}
	})
	if err != nil {
		return nil, err
	}
	return p, errors.Join(os.Setenv("FEEDGATE_SFTP_KEY", p.dir+"/key"), os.Setenv("FEEDGATE_SFTP_KNOWN_HOSTS", p.dir+"/known_hosts"))
})

// OpenSSH returns the URL of a new folder on a real SFTP server. This process, and those that it starts, have the key to it.
func OpenSSH(t testing.TB) string {
	t.Helper()
	p, folder := started(t, openSSH), UniqueName()
	name, err := p.command("sh", "-c", "mkdir "+folder+" && id -un").Output()
	Check(t, err)
	return "sftp://" + strings.TrimSpace(string(name)) + "@127.0.0.1:" + p.port + p.dir + "/" + folder
}
