package web

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
)

// Past these limits a page is given as plain text, since Markdown would take too long to make.
const (
	maxDepth = 100
	maxNodes = 100_000
	// maxWeight bounds the sum, over all text, of its length times its depth, and the links once they are absolute.
	maxWeight = 64 << 20
)

// maxSpan is the most rows or columns that one cell is taken to span.
const maxSpan = 20

// readable is a page's article in Markdown, or else all of the page.
func readable(source string, u *url.URL) string {
	doc, err := html.Parse(strings.NewReader(source))
	if err != nil {
		return plainText(source)
	}
	s := survey{base: u}
	if s.walk(doc, 0); s.tooMuch() {
		return plainText(source)
	}
	body := doc
	if readability.CheckDocument(doc) {
		if article, err := readability.FromDocument(doc, s.base); err == nil && article.Node != nil {
			body = article.Node
		}
	}
	markdown, err := converter.NewConverter(converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(),
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)))).ConvertNode(body)
	if err != nil {
		return plainText(source)
	}
	text := string(markdown)
	if strings.TrimSpace(text) == "" {
		text = "[The page has no text without its scripts.]"
	}
	if s.title != "" {
		return "Title: " + s.title + "\n\n" + text
	}
	return text
}

// survey measures a document, makes its links absolute and drops the data that is written into them.
type survey struct {
	base                 *url.URL
	title                string
	depth, nodes, weight int
}

func (s *survey) tooMuch() bool {
	return s.depth > maxDepth || s.nodes > maxNodes || s.weight > maxWeight
}

func (s *survey) walk(n *html.Node, depth int) {
	s.depth, s.nodes, s.weight = max(s.depth, depth), s.nodes+1, s.weight+depth*len(n.Data)
	if s.tooMuch() {
		return
	}
	if n.Type == html.ElementNode && n.Data == "title" && s.title == "" && n.FirstChild != nil {
		s.title = strings.Join(strings.Fields(n.FirstChild.Data), " ")
	}
	for i, a := range n.Attr {
		switch a.Key {
		case "href", "src":
			link, err := s.base.Parse(strings.TrimSpace(a.Val))
			if n.Attr[i].Val = ""; err != nil || link.Scheme == "data" || link.Scheme == "javascript" {
				continue
			} else if n.Data == "base" {
				s.base = link
			}
			n.Attr[i].Val = link.String()
			s.weight += len(n.Attr[i].Val)
		case "colspan", "rowspan":
			span, _ := strconv.Atoi(a.Val)
			n.Attr[i].Val = strconv.Itoa(min(max(span, 1), maxSpan))
		}
	}
	for child := range n.ChildNodes() {
		s.walk(child, depth+1)
	}
}

// plainText reads a page without building its tree.
func plainText(source string) string {
	var out strings.Builder
	out.WriteString("[The page is too large or too deeply nested for Markdown; this is its text.]\n")
	hidden := false
	for z := html.NewTokenizer(strings.NewReader(source)); ; {
		switch kind := z.Next(); kind {
		case html.ErrorToken:
			return out.String()
		case html.TextToken:
			if text := strings.Join(strings.Fields(string(z.Text())), " "); text != "" && !hidden {
				out.WriteString(text + "\n")
			}
		default:
			name, _ := z.TagName()
			hidden = kind == html.StartTagToken && slices.Contains([]string{"script", "style"}, string(name))
		}
	}
}
