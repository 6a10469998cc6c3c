package artefact

import (
	"iter"
	"slices"
)

// A Node is a value in JSON or YAML. Tools move their keys about from version to version, so these are walked, not decoded.
// A nil Node is what is absent or null, and every method takes one.
type Node struct {
	line  int
	shape shape
	text  string
	keys  []string // of a map
	items []*Node  // of a list, or a map's values
}

type shape uint8

const (
	text shape = iota
	number
	list
	mapping
)

// Get follows keys.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n == nil {
			return nil
		}
		i := slices.Index(n.keys, key)
		if i < 0 {
			return nil
		}
		n = n.items[i]
	}
	return n
}

// Text returns the string, number or truth value under some keys, or else "".
func (n *Node) Text(keys ...string) string {
	if n = n.Get(keys...); n == nil {
		return ""
	}
	return n.text
}

// Items returns the items of the list under some keys, or the values of a map.
func (n *Node) Items(keys ...string) []*Node {
	if n = n.Get(keys...); n == nil {
		return nil
	}
	return n.items
}

// Item returns one of a list's items.
func (n *Node) Item(i int) *Node {
	if !n.IsList() || i < 0 || i >= len(n.items) {
		return nil
	}
	return n.items[i]
}

// Texts returns the texts of the list under some keys, or the one text that stands in its place.
func (n *Node) Texts(keys ...string) (texts []string) {
	if text := n.Text(keys...); text != "" {
		return []string{text}
	}
	for _, item := range n.Items(keys...) {
		texts = append(texts, item.Text())
	}
	return texts
}

// Pairs returns a map's keys and values.
func (n *Node) Pairs() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; n != nil && i < len(n.keys) && yield(n.keys[i], n.items[i]); i++ {
			continue
		}
	}
}

// Walk visits a node and, where visit returns true, those below it. The items of a list have the list's key.
func (n *Node) Walk(key string, visit func(key string, n *Node) bool) {
	if n == nil || !visit(key, n) {
		return
	}
	for i, item := range n.items {
		if n.shape == mapping {
			key = n.keys[i]
		}
		item.Walk(key, visit)
	}
}

// Embedded returns the JSON that a string holds, or else the node itself.
func (n *Node) Embedded() *Node {
	if t := n.Text(); t != "" && (t[0] == '{' || t[0] == '[') {
		if inner, err := parseJSON(t); err == nil {
			return inner
		}
	}
	return n
}

// Line is where the value starts.
func (n *Node) Line() int {
	if n == nil {
		return 0
	}
	return n.line
}

// IsList reports whether it is a list.
func (n *Node) IsList() bool { return n != nil && n.shape == list }

// IsMap reports whether it is a map.
func (n *Node) IsMap() bool { return n != nil && n.shape == mapping }

// IsNumber reports whether it is a number without quotes.
func (n *Node) IsNumber() bool { return n != nil && n.shape == number }
