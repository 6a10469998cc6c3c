package snowflake

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/secret"
	"github.com/feedgate/feedgate/internal/tomlfile"
)

// settingsDir is where Snowflake's own tools look.
func settingsDir() string {
	home, _ := os.UserHomeDir()
	chosen := os.Getenv("SNOWFLAKE_HOME")
	if inHome, ok := strings.CutPrefix(chosen, "~/"); ok {
		return filepath.Join(home, inHome)
	}
	if chosen != "" {
		return chosen
	}
	dotted := filepath.Join(home, ".snowflake")
	if _, err := os.Stat(dotted); err == nil {
		return dotted
	}
	system, _ := os.UserConfigDir()
	return filepath.Join(system, "snowflake")
}

// readProfile reads the file itself, since the driver's reader knows no key files and refuses a bare port.
func readProfile(name string) (signIn, error) {
	name, err := secret.Expand(name)
	if err != nil {
		return signIn{}, err
	}
	var profiles map[string]signIn
	path := filepath.Join(settingsDir(), "connections.toml")
	err = decodeFile(path, &profiles)
	if other := filepath.Join(settingsDir(), "config.toml"); !exists(path) && exists(other) {
		var ofCommandLine struct {
			Connections map[string]signIn `toml:"connections"`
		}
		err = decodeFile(other, &ofCommandLine)
		path, profiles = other, ofCommandLine.Connections
	}
	s, ok := profiles[name]
	if err == nil && !ok {
		err = problem.At(path, "there is no entry %q", name).Try("%s", problem.Suggest(name, slices.Sorted(maps.Keys(profiles))))
	}
	return s, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func decodeFile[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return problem.File(path, err)
	}
	file, err := tomlfile.Parse(path, data)
	if err != nil {
		return err
	}
	return file.Decode(into)
}
