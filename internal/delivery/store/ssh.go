package store

import (
	"cmp"
	"crypto/ed25519"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/words"
)

// signIn finds what proves the user and the host. The caller calls done once it has connected.
func signIn(a address, host string) (config *ssh.ClientConfig, done func(), err error) {
	config = &ssh.ClientConfig{User: cmp.Or(a.user, os.Getenv("USER"))}
	if config.HostKeyCallback, err = knownhosts.New(knownHostsFiles()...); err != nil {
		return nil, nil, problem.New("the known hosts cannot be read: %w", err).Try("mend that line, or FEEDGATE_SFTP_KNOWN_HOSTS")
	}
	config.HostKeyAlgorithms = knownAlgorithms(config.HostKeyCallback, host)
	keys, err := privateKeys()
	if err != nil {
		return nil, nil, err
	}
	done = func() {}
	if conn, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK")); err == nil {
		inAgent, _ := agent.NewClient(conn).Signers()
		keys, done = append(keys, inAgent...), func() { _ = conn.Close() }
	}
	password := os.Getenv("FEEDGATE_SFTP_PASSWORD")
	if a.password != nil {
		password = a.password()
	}
	if password != "" {
		answer := func(_, _ string, questions []string, _ []bool) ([]string, error) {
			return slices.Repeat([]string{password}, len(questions)), nil
		}
		config.Auth = []ssh.AuthMethod{ssh.Password(password), ssh.KeyboardInteractive(answer)}
	}
	config.Auth = append(config.Auth, ssh.PublicKeys(keys...))
	return config, done, nil
}

// inHome returns those of some files in ~/.ssh that are there.
func inHome(names ...string) (paths []string) {
	home, _ := os.UserHomeDir()
	for _, name := range names {
		path := filepath.Join(home, ".ssh", name)
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

func knownHostsFiles() []string {
	if named := filepath.SplitList(os.Getenv("FEEDGATE_SFTP_KNOWN_HOSTS")); len(named) > 0 {
		return named
	}
	system, _ := filepath.Glob("/etc/ssh/ssh_known_hosts")
	return append(inHome("known_hosts"), system...)
}

// privateKeys passes over a usual key that it cannot use, as an agent may have it. One that was named must work.
func privateKeys() (keys []ssh.Signer, err error) {
	paths := filepath.SplitList(os.Getenv("FEEDGATE_SFTP_KEY"))
	named := len(paths) > 0
	if !named {
		paths = inHome("id_ed25519", "id_ecdsa", "id_rsa")
	}
	for _, path := range paths {
		key, err := readKey(path)
		switch {
		case err == nil:
			keys = append(keys, key)
		case named:
			return nil, problem.New("a key in FEEDGATE_SFTP_KEY cannot be used: %w", err).
				Try("give the path of a private key and, if it has one, FEEDGATE_SFTP_PASSPHRASE")
		}
	}
	return keys, nil
}

// readKey keeps the path out of its error, in case it is the key itself.
func readKey(path string) (ssh.Signer, error) {
	pem, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	key, err := ssh.ParsePrivateKey(pem)
	passphrase := os.Getenv("FEEDGATE_SFTP_PASSPHRASE")
	if _, isLocked := errors.AsType[*ssh.PassphraseMissingError](err); isLocked && passphrase != "" {
		return ssh.ParsePrivateKeyWithPassphrase(pem, []byte(passphrase))
	}
	return key, err
}

// knownAlgorithms are those of the host's known keys. Left to itself, the server might show another of its keys, which would look forged.
func knownAlgorithms(verify ssh.HostKeyCallback, host string) (algorithms []string) {
	nobodys, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	refusal, isRefusal := errors.AsType[*knownhosts.KeyError](verify(host, &net.TCPAddr{}, nobodys))
	if !isRefusal {
		return nil
	}
	for _, known := range refusal.Want {
		if known.Key.Type() == ssh.KeyAlgoRSA {
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		}
		algorithms = append(algorithms, known.Key.Type())
	}
	return algorithms
}

func explainHostKey(err error, host string) error {
	refusal, isRefusal := errors.AsType[*knownhosts.KeyError](err)
	name, port, _ := net.SplitHostPort(host)
	switch {
	case !isRefusal:
		return err
	case len(refusal.Want) == 0:
		return problem.New("the host key of %s is not known", host).
			Try("run ssh-keyscan -p %s %s >> %s, and compare the key with the one that its owner publishes", port, words.Shell(name),
				cmp.Or(os.Getenv("FEEDGATE_SFTP_KNOWN_HOSTS"), "~/.ssh/known_hosts"))
	}
	return problem.New("the host key of %s is not the one at %s:%d", host, refusal.Want[0].Filename, refusal.Want[0].Line).
		Try("ask its owner whether the key has changed; if so, replace that line")
}
