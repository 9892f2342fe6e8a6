package brave

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// verbatim returns the characters under a node, with a line break for each <br> and between blocks.
func verbatim(root *html.Node, skip func(*html.Node) bool) string {
	var out []byte
	endLine := func() {
		if len(out) > 0 && out[len(out)-1] != '\n' {
			out = append(out, '\n')
		}
	}
	var walk func(*html.Node)
	walk = func(parent *html.Node) {
		for n := range parent.ChildNodes() {
			switch {
			case n.Type == html.TextNode:
				out = append(out, n.Data...)
			case n.Type != html.ElementNode || skip(n):
			case n.Data == "br":
				out = append(out, '\n')
			case tag("div", "p", "li", "tr")(n):
				endLine()
				before := len(out)
				if walk(n); len(out) == before {
					out = append(out, '\n')
				}
				endLine()
			default:
				walk(n)
			}
		}
	}
	walk(root)
	return string(out)
}

// markdown turns a rendered answer back into Markdown. Nothing is escaped, the line breaks of
// the source stay, and a code block comes back character for character in a fence that is never indented.
func (p *page) markdown(n *html.Node, ignore selector) string {
	w := writer{page: p, ignore: ignore}
	w.children(n)
	return strings.TrimRight(w.out.String(), " \t\n")
}

type writer struct {
	*page
	ignore selector
	out    strings.Builder
	breaks int    // line breaks that are owed before the next text
	marker string // of a list item or heading, likewise
	lists  int    // how many are open
}

func (w *writer) write(text string) {
	if w.breaks > 0 || w.out.Len() == 0 {
		if text = strings.TrimLeft(text, "\n"); strings.TrimSpace(text) == "" {
			return // between blocks
		}
		if so := w.out.String(); so != "" {
			w.out.WriteString(strings.Repeat("\n", max(0, w.breaks-(len(so)-len(strings.TrimRight(so, "\n"))))))
		}
	}
	w.out.WriteString(w.marker + text)
	w.breaks, w.marker = 0, ""
}

func (w *writer) children(parent *html.Node) {
	for n := range parent.ChildNodes() {
		if n.Type == html.TextNode {
			w.write(n.Data)
		} else if n.Type != html.ElementNode || w.facts[n].shown && !w.ignore.Match(n) && w.toolbarOf(n) == nil {
			w.element(n)
		}
	}
}

func (w *writer) block(n *html.Node, breaks int, marker string) {
	if w.marker == "" { // or this is the first block of a list item
		w.breaks = max(w.breaks, breaks)
	}
	w.marker += marker
	w.children(n)
	if w.breaks = max(w.breaks, breaks); marker != "" {
		w.marker = ""
	}
}

func (w *writer) element(n *html.Node) {
	switch n.Data {
	case "pre":
		w.breaks, w.marker = max(w.breaks, 1), ""
		w.write(w.fenced(n))
		w.breaks = 1
	case "br":
		w.out.WriteByte('\n')
	case "hr":
		w.breaks = 2
		w.write("---")
		w.breaks = 2
	case "h1", "h2", "h3", "h4", "h5", "h6":
		w.block(n, 2, strings.Repeat("#", int(n.Data[1]-'0'))+" ")
	case "blockquote":
		w.block(n, 2, "> ")
	case "ul", "ol":
		w.list(n)
	case "table":
		w.table(n)
	case "p":
		w.block(n, 2, "")
	case "div", "section", "article", "header", "footer", "li", "dt", "dd", "details", "summary", "figure":
		w.block(n, 1, "")
	case "code":
		code := verbatim(n, w.ignore.Match)
		if ticks := backticks(code, 1); len(ticks) > 1 {
			w.write(ticks + " " + code + " " + ticks)
		} else {
			w.write(ticks + code + ticks)
		}
	case "strong", "b":
		w.wrap(n, "**", "**")
	case "em", "i":
		w.wrap(n, "*", "*")
	case "del":
		w.wrap(n, "~~", "~~")
	case "a":
		if href, _ := attribute(n, "href"); strings.HasPrefix(href, "http") && !strings.Contains(href, w.line(n, w.ignore)) {
			w.wrap(n, "[", "]("+href+")")
		} else {
			w.children(n)
		}
	default:
		w.children(n)
	}
}

// line returns an element's plain text on one line, without what ignore matches.
func (p *page) line(n *html.Node, ignore selector) string {
	return strings.Join(strings.Fields(verbatim(n, func(n *html.Node) bool { return !p.facts[n].shown || ignore.Match(n) })), " ")
}

func (w *writer) wrap(n *html.Node, before, after string) {
	if text := w.markdown(n, w.ignore); text != "" {
		w.write(before + text + after)
	}
}

func (w *writer) list(n *html.Node) {
	start, _ := attribute(n, "start")
	number, _ := strconv.Atoi(cmp.Or(start, "1"))
	around := 2 - min(w.lists, 1)
	w.breaks = max(w.breaks, around)
	w.lists++
	for _, item := range w.matches(n, tag("li")) {
		marker := "- "
		if n.Data == "ol" {
			marker = fmt.Sprintf("%d. ", number)
			number++
		}
		w.block(item, 1, strings.Repeat("    ", w.lists-1)+marker)
	}
	w.lists--
	w.breaks = max(w.breaks, around)
}

func (w *writer) table(n *html.Node) {
	w.breaks = 2
	for i, row := range w.matches(n, tag("tr")) {
		var cells []string
		for _, cell := range w.matches(row, tag("th", "td")) {
			cells = append(cells, strings.ReplaceAll(w.markdown(cell, w.ignore), "\n", " "))
		}
		if w.write("| " + strings.Join(cells, " | ") + " |\n"); i == 0 {
			w.write(strings.Repeat("| --- ", len(cells)) + "|\n")
		}
	}
	w.breaks = 2
}

// toolbarOf returns the code block that an element heads with a language and a button, or nil.
func (w *writer) toolbarOf(n *html.Node) *html.Node {
	if !tag("div", "header", "figcaption")(n) {
		return nil
	}
	next := n.NextSibling
	for next != nil && next.Type != html.ElementNode {
		next = next.NextSibling
	}
	if next == nil || inner(n, tag("button", "leo-button")) == nil || inner(n, tag("p", "pre")) != nil || strings.Contains(w.line(n, w.ignore), " ") {
		return nil
	}
	return inner(next, tag("pre"))
}

// fenced returns a code block. Leo's is a <pre> around a toolbar and another <pre>, which lacks the code's last line break.
func (w *writer) fenced(pre *html.Node) string {
	code := pre
	for _, n := range w.matches(pre, tag("code")) {
		if !w.ignore.Match(n) && !w.gutter(n, pre) {
			code = n
		}
	}
	text := verbatim(code, func(n *html.Node) bool { return w.ignore.Match(n) || w.gutter(n, code) })
	if nested := code != pre && code.Parent != pre && code.Parent.Data == "pre"; text != "" && (nested || !strings.HasSuffix(text, "\n")) {
		text += "\n"
	}
	fence := backticks(text, 3)
	return fence + w.language(pre, code) + "\n" + text + fence
}

// gutter reports whether part of a code block is left out when a person selects the code, as line numbers are.
func (w *writer) gutter(n, code *html.Node) bool {
	return w.facts[n].unselectable && !w.facts[code].unselectable
}

// language takes a code block's language from a class, or else from its toolbar.
func (w *writer) language(pre, code *html.Node) string {
	for _, n := range []*html.Node{code, pre} {
		classes, _ := attribute(n, "class")
		for class := range strings.FieldsSeq(classes) {
			if name, ok := strings.CutPrefix(class, "language-"); ok {
				return name
			}
		}
	}
	for n := code; n != pre.Parent; n = n.Parent {
		for before := n.PrevSibling; before != nil; before = before.PrevSibling {
			if block := w.toolbarOf(before); block != nil && (block == pre || slices.Contains(slices.Collect(code.Ancestors()), block)) {
				return strings.ReplaceAll(w.line(before, w.ignore), "`", "")
			} else if before.Type == html.ElementNode {
				break
			}
		}
	}
	return ""
}

// backticks returns a run of at least least backticks that is longer than any in the text.
func backticks(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
