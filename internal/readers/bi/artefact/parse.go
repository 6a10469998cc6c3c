package artefact

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"
)

// The limits on a document.
const (
	maxDepth = 500
	maxNodes = 2_000_000
)

var (
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errTooMany = fmt.Errorf("it has more than %d values", maxNodes)
)

// Tree reads a file of JSON or YAML.
func (f File) Tree() (*Node, error) {
	text, err := f.Text()
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Parse reads JSON, or one document of YAML. Its errors quote none of the text, which may hold a password.
func Parse(text string) (*Node, error) {
	documents, err := ParseAll(text)
	switch {
	case err != nil || len(documents) == 0:
		return nil, err
	case len(documents) > 1:
		return nil, errors.New("it has several YAML documents, where one is expected")
	}
	return documents[0], nil
}

// ParseAll is [Parse] for YAML that may have several documents, with --- between them.
func ParseAll(text string) (documents []*Node, _ error) {
	start := strings.TrimSpace(text)
	if start == "" {
		return nil, errors.New("it is empty")
	}
	if start[0] == '{' || start[0] == '[' {
		root, err := parseJSON(text)
		return []*Node{root}, err
	}
	decoder, b := yaml.NewDecoder(strings.NewReader(text)), new(builder)
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			line := 0
			_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line)
			return nil, fmt.Errorf("its YAML is damaged near line %d", max(line, 1))
		}
		root, err := b.fromYAML(document.Content[0], 0)
		if err != nil {
			return nil, err
		}
		if root != nil {
			documents = append(documents, root)
		}
	}
}

// A builder makes nodes, within the limits. A few lines of YAML aliases can ask for billions.
type builder struct {
	nodes int

	json         *jsontext.Decoder
	text         string
	line, offset int // as far as lines have been counted
}

func (b *builder) spend(depth int) error {
	switch b.nodes++; {
	case depth > maxDepth:
		return errTooDeep
	case b.nodes > maxNodes:
		return errTooMany
	}
	return nil
}

func (b *builder) fromYAML(y *yaml.Node, depth int) (*Node, error) {
	if err := b.spend(depth); err != nil || y.Tag == "!!null" {
		return nil, err
	}
	n := &Node{line: y.Line, text: y.Value}
	switch {
	case y.Kind == yaml.AliasNode:
		return b.fromYAML(y.Alias, depth+1)
	case y.Kind == yaml.SequenceNode:
		n.shape = list
	case y.Kind == yaml.MappingNode:
		n.shape = mapping
	case y.Tag == "!!int" || y.Tag == "!!float":
		n.shape = number
	}
	var merged []*Node
	for i, child := range y.Content {
		if n.shape == mapping && i%2 == 0 {
			n.keys = append(n.keys, child.Value)
			continue
		}
		item, err := b.fromYAML(child, depth+1)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
		if n.shape == mapping && y.Content[i-1].Value == "<<" && item.IsMap() {
			merged = append(merged, item)
		}
	}
	for _, m := range merged { // last, so that the map's own keys win
		n.keys, n.items = append(n.keys, m.keys...), append(n.items, m.items...)
	}
	return n, nil
}

func parseJSON(text string) (*Node, error) {
	b := builder{text: text, line: 1}
	b.json = jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	n, err := b.fromJSON(0)
	if err == nil {
		if _, end := b.json.ReadToken(); errors.Is(end, io.EOF) {
			return n, nil
		}
	}
	if errors.Is(err, errTooDeep) || errors.Is(err, errTooMany) {
		return nil, err
	}
	return nil, fmt.Errorf("its JSON is damaged or cut off near line %d", b.line)
}

func (b *builder) fromJSON(depth int) (*Node, error) {
	token, err := b.json.ReadToken()
	if err = errors.Join(err, b.spend(depth)); err != nil {
		return nil, err
	}
	end := int(b.json.InputOffset())
	b.line, b.offset = b.line+strings.Count(b.text[b.offset:end], "\n"), end
	n := &Node{line: b.line}
	switch token.Kind() {
	case 'n':
		return nil, nil
	case '[':
		n.shape = list
	case '{':
		n.shape = mapping
	case '0':
		n.shape, n.text = number, token.String()
		return n, nil
	default:
		n.text = token.String()
		return n, nil
	}
	for i := 0; b.json.PeekKind() != ']' && b.json.PeekKind() != '}'; i++ {
		item, err := b.fromJSON(depth + 1)
		switch {
		case err != nil:
			return nil, err
		case n.shape == mapping && i%2 == 0:
			n.keys = append(n.keys, item.Text())
		default:
			n.items = append(n.items, item)
		}
	}
	_, err = b.json.ReadToken()
	return n, err
}
