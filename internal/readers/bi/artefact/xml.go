package artefact

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// An Element is one of XML. A nil Element is one that is absent, and every method takes one.
type Element struct {
	Name       string // without its namespace
	Text       string
	Line       int
	Attributes []xml.Attr
	Children   []*Element
}

// XML reads a file of it. Entities of the document's own are refused, and its errors quote none of the text.
func (f File) XML() (*Element, error) {
	text, err := f.Text()
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // it is text already
	open := []*Element{{}}
	for elements := 0; ; {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		top := open[len(open)-1]
		switch {
		case errors.Is(err, io.EOF) && top.Children != nil:
			return top.Children[0], nil
		case err != nil:
			return nil, fmt.Errorf("its XML is damaged or cut off near line %d", line)
		case len(open) > maxDepth:
			return nil, errTooDeep
		case elements > maxNodes:
			return nil, errTooMany
		}
		switch t := token.(type) {
		case xml.StartElement:
			child := &Element{Name: t.Name.Local, Line: line, Attributes: t.Attr}
			top.Children, open = append(top.Children, child), append(open, child)
			elements++
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.CharData:
			if top.Children == nil && len(top.Text) < 1<<20 { // text that comes in many pieces is no query
				top.Text += string(t)
			}
		}
	}
}

// Attr returns an attribute, or "".
func (e *Element) Attr(name string) string {
	for i := 0; e != nil && i < len(e.Attributes); i++ {
		if e.Attributes[i].Name.Local == name {
			return e.Attributes[i].Value
		}
	}
	return ""
}

// All returns the elements at the end of a path of names.
func (e *Element) All(path ...string) (found []*Element) {
	switch {
	case e == nil:
		return nil
	case len(path) == 0:
		return []*Element{e}
	}
	for _, child := range e.Children {
		if child.Name == path[0] {
			found = append(found, child.All(path[1:]...)...)
		}
	}
	return found
}

// First returns the first of [Element.All].
func (e *Element) First(path ...string) *Element {
	if all := e.All(path...); all != nil {
		return all[0]
	}
	return nil
}

// TextOf returns the text of [Element.First].
func (e *Element) TextOf(path ...string) string {
	if first := e.First(path...); first != nil {
		return first.Text
	}
	return ""
}

// Walk visits an element and those below it, but for any with one of some names.
func (e *Element) Walk(visit func(*Element), except ...string) {
	if e == nil || slices.Contains(except, e.Name) {
		return
	}
	visit(e)
	for _, child := range e.Children {
		child.Walk(visit, except...)
	}
}
