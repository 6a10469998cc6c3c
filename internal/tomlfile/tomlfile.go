// Package tomlfile decodes TOML strictly, and places each error on its line.
package tomlfile

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"github.com/feedgate/feedgate/internal/problem"
	"github.com/feedgate/feedgate/internal/textfile"
)

// A File is parsed TOML.
type File struct {
	name, text string
	meta       toml.MetaData
	top        map[string]toml.Primitive

	placing sync.Mutex                           // goroutines share a policy, and the library writes to meta as it reads
	tables  map[string]map[string]toml.Primitive // the keys within each table that Place has looked into
}

// Parse checks the syntax of data. The name is for messages.
func Parse(name string, data []byte) (*File, error) {
	f := &File{name: name, text: textfile.Decode(data), tables: map[string]map[string]toml.Primitive{}}
	var err error
	if f.meta, err = toml.Decode(f.text, &f.top); err != nil {
		var syntax toml.ParseError
		if !errors.As(err, &syntax) {
			return nil, problem.At(name, "%w", err).Try("fix the TOML")
		}
		// The message may quote an unquoted value, and that may be a secret.
		message := quotedValue.ReplaceAllString(syntax.Message, "other text")
		hint := `put text in "straight quotes", and Windows paths in 'single quotes'`
		if strings.Contains(message, "already been defined") {
			hint = "give each key or table once, with the entries of both in it"
		}
		return nil, problem.At(problem.Line(name, syntax.Position.Line), "not valid TOML: %s", message).Try("%s", hint)
	}
	return f, nil
}

var (
	quotedValue = regexp.MustCompile(`"[^"]{4,}"`)
	typeError   = regexp.MustCompile(`^toml: (?:line (\d+) )?\(last key "(.*)"\): (.*)$`)
)

// Decode fills the struct that v points to, and ignores keys that it has no field for.
func (f *File) Decode(v any) error {
	_, err := toml.Decode(f.text, v)
	return f.explainInto(err, reflect.TypeOf(v))
}

// DecodeAll is like [File.Decode], but an unknown key is an error.
func (f *File) DecodeAll(v any) error {
	meta, err := toml.Decode(f.text, v)
	if err != nil {
		return f.explainInto(err, reflect.TypeOf(v))
	}
	for _, key := range meta.Undecoded() {
		if depth, valid := unknownPart(reflect.TypeOf(v), key); depth < len(key) {
			where := "unknown key"
			if depth > 0 {
				where = "[" + key[:depth].String() + "] has the unknown key"
			}
			return problem.At(f.Place(key...), "%s %q", where, key[depth]).Try("%s", problem.Suggest(key[depth], valid))
		}
	}
	return nil
}

// explainInto can also list the keys of a table that was written as something else.
func (f *File) explainInto(err error, into reflect.Type) error {
	if m := typeError.FindStringSubmatch(fmt.Sprint(err)); m != nil && strings.Contains(m[3], "expected table") {
		key := strings.Split(m[2], ".")
		if depth, keys := unknownPart(into, append(key, "")); depth == len(key) && len(keys) > 0 {
			return problem.At(f.placeOfLine(m[1]), "%s must be a table", m[2]).
				Try("write it as { KEY = VALUE }, with keys from %s", strings.Join(keys, ", "))
		}
	}
	return f.explain(err)
}

func (f *File) placeOfLine(line string) string { return strings.TrimSuffix(f.name+":"+line, ":") }

func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	var value toml.ParseError
	if errors.As(err, &value) {
		cause, hint, _ := strings.Cut(value.Message, "; ")
		if hint == "" {
			hint = "see docs/policy.md for what this key takes"
		}
		return problem.At(problem.Line(f.name, value.Position.Line), "%s: %s", value.LastKey, cause).Try("%s", hint)
	}
	if m := typeError.FindStringSubmatch(err.Error()); m != nil {
		return problem.At(f.placeOfLine(m[1]), "%s has a value of the wrong kind (%s)", m[2], m[3]).
			Try(`a list is written ["a", "b"], text "a", and a table { key = "a" }`)
	}
	return problem.At(f.name, "%w", err).Try("see docs/policy.md for what each key takes")
}

// unknownPart follows key through t. It returns the first part with no field, and the keys that are valid there.
func unknownPart(t reflect.Type, key toml.Key) (depth int, valid []string) {
	for depth, part := range key {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Map {
			t = t.Elem()
			continue
		}
		names, types := keysOf(t)
		i := slices.Index(names, part)
		if i < 0 {
			return depth, names
		}
		t = types[i]
	}
	return len(key), nil
}

// keysOf returns the keys that a struct takes, and the type of each.
func keysOf(t reflect.Type) (names []string, types []reflect.Type) {
	if t.Kind() != reflect.Struct {
		return nil, nil
	}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if name != "" && name != "-" {
			names = append(names, name)
			types = append(types, field.Type)
		}
	}
	return names, types
}

// Overlay decodes each table under key on top of the table named defaults.
func Overlay[T any](f *File, defaults, key string) (map[string]T, error) {
	var tables map[string]toml.Primitive
	if top, ok := f.top[key]; ok {
		if err := f.meta.PrimitiveDecode(top, &tables); err != nil {
			return nil, f.explain(err)
		}
	}
	all := make(map[string]T, len(tables))
	for name, table := range tables {
		var v T
		if base, ok := f.top[defaults]; ok {
			if err := f.meta.PrimitiveDecode(base, &v); err != nil {
				return nil, f.explain(err)
			}
		}
		if err := f.meta.PrimitiveDecode(table, &v); err != nil {
			return nil, f.explain(err)
		}
		all[name] = v
	}
	return all, nil
}
