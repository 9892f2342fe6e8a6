package brave

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const maxDepth = 512 // of a page; Chromium's parser has the same limit

// snapshot is the answer to DOMSnapshot.captureSnapshot. Strings are given by index, and -1 is the empty one.
type snapshot struct {
	Strings   []string
	Documents []struct {
		DocumentURL int
		Nodes       struct {
			ParentIndex, NodeType, NodeName, NodeValue, BackendNodeID []int
			Attributes                                                [][]int
			ContentDocumentIndex                                      struct{ Index, Value []int }
		}
		Layout struct {
			NodeIndex []int
			Styles    [][]int // visibility and user-select
		}
	}
}

func (s *snapshot) text(i int) string {
	if i < 0 || i >= len(s.Strings) {
		return ""
	}
	return s.Strings[i]
}

// page is a copy of what a tab shows: one tree, in which shadow roots and the transcript's frame are plain children.
type page struct {
	root *html.Node
	// addresses are the page's own, and then those of its frames.
	addresses []string
	facts     map[*html.Node]*facts
}

// facts are what the browser knows of a node.
type facts struct {
	session      string
	id           int
	depth        int
	document     int  // of a frame in the same process, by its index in the snapshot; or zero
	shown        bool // it, or something in it, is drawn
	unselectable bool
}

// add copies a document of a snapshot, and returns its root.
func (p *page) add(s *snapshot, document int, session string) (*html.Node, error) {
	malformed := refusal{"DOMSnapshot.captureSnapshot", "the page is malformed or nested too deeply"}
	if document < 0 || document >= len(s.Documents) {
		return nil, malformed
	}
	d := s.Documents[document]
	in, count := d.Nodes, len(d.Nodes.ParentIndex)
	if count == 0 || min(len(in.NodeType), len(in.NodeName), len(in.NodeValue), len(in.BackendNodeID), len(in.Attributes)) < count {
		return nil, malformed
	}
	p.addresses = append(p.addresses, s.text(d.DocumentURL))
	nodes, known := make([]html.Node, count), make([]facts, count)
	for i, parent := range in.ParentIndex {
		n, f := &nodes[i], &known[i]
		f.session, f.id, p.facts[n] = session, in.BackendNodeID[i], f
		switch name := strings.ToLower(s.text(in.NodeName[i])); {
		case i == 0:
			n.Type = html.DocumentNode
			continue
		case in.NodeType[i] == 1 && !strings.HasPrefix(name, "::"):
			n.Type, n.Data = html.ElementNode, name
			for pair := range slices.Chunk(in.Attributes[i], 2) {
				n.Attr = append(n.Attr, html.Attribute{Key: s.text(pair[0]), Val: s.text(pair[len(pair)-1])})
			}
		case in.NodeType[i] == 3:
			n.Type, n.Data = html.TextNode, s.text(in.NodeValue[i])
		default:
			n.Type = html.CommentNode
		}
		if parent < 0 || parent >= i || known[parent].depth >= maxDepth {
			return nil, malformed
		}
		f.depth = known[parent].depth + 1
		nodes[parent].AppendChild(n)
	}
	for k, i := range in.ContentDocumentIndex.Index {
		if i >= 0 && i < count && k < len(in.ContentDocumentIndex.Value) {
			known[i].document = in.ContentDocumentIndex.Value[k]
		}
	}
	for k, i := range d.Layout.NodeIndex {
		if i < 0 || i >= count || k >= len(d.Layout.Styles) || len(d.Layout.Styles[k]) != 2 || s.text(d.Layout.Styles[k][0]) != "visible" {
			continue
		}
		known[i].unselectable = s.text(d.Layout.Styles[k][1]) == "none"
		for ; i > 0 && !known[i].shown; i = in.ParentIndex[i] {
			known[i].shown = true
		}
	}
	return &nodes[0], nil
}

// matches lists the shown elements under a node that match, in the page's order, but none that is inside another.
func (p *page) matches(under *html.Node, match func(*html.Node) bool) (found []*html.Node) {
	for n := range under.ChildNodes() {
		if n.Type == html.ElementNode && p.facts[n].shown && match(n) {
			found = append(found, n)
		} else {
			found = append(found, p.matches(n, match)...)
		}
	}
	return found
}

// all lists what any alternative of a selector matches.
func (p *page) all(s selector) []*html.Node { return p.matches(p.root, s.Match) }

// last returns the last match of the first alternative that has one, or nil.
func (p *page) last(s selector) *html.Node {
	for _, alternative := range s.SelectorGroup {
		if found := p.matches(p.root, alternative.Match); len(found) > 0 {
			return found[len(found)-1]
		}
	}
	return nil
}

// inner returns the first of a node and its descendants that matches, or nil.
func inner(n *html.Node, match func(*html.Node) bool) *html.Node {
	if match(n) {
		return n
	}
	for d := range n.Descendants() {
		if match(d) {
			return d
		}
	}
	return nil
}

// within reports whether a node is, or is inside, an element that one of the selectors matches.
func within(n *html.Node, selectors ...selector) bool {
	for ; n != nil; n = n.Parent {
		if slices.ContainsFunc(selectors, func(s selector) bool { return n.Type == html.ElementNode && s.Match(n) }) {
			return true
		}
	}
	return false
}

// tag matches the elements with one of some names.
func tag(names ...string) func(*html.Node) bool {
	return func(n *html.Node) bool { return n.Type == html.ElementNode && slices.Contains(names, n.Data) }
}

func attribute(n *html.Node, name string) (value string, has bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}
