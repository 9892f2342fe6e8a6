package brave

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/andybalholm/cascadia"
	"go.yaml.in/yaml/v3"
)

//go:embed pages.yaml
var builtIn []byte

const (
	maxPagesFile = 64 << 10
	maxBrackets  = 64 // in a selector
)

// selector is a CSS selector, with its key and text for messages. The zero value matches nothing.
type selector struct {
	cascadia.SelectorGroup
	key, css string
}

// pages says where Brave's pages are and how their parts are found. pages.yaml explains each field.
type pages struct {
	file string
	leo  struct {
		address, resume                                 string
		id                                              *regexp.Regexp
		input, send, generating, frame, question, reply selector
		failure, modelMenu, allModels, model, ignore    selector
	}
	search struct {
		quick, deep                                                 string
		placeholder                                                 *regexp.Regexp
		input, answer, generating, source, captcha, failure, ignore selector
	}
}

func (p *pages) fields() map[string]any {
	l, s := &p.leo, &p.search
	return map[string]any{
		"leo.address": &l.address, "leo.resume": &l.resume, "leo.conversation_id": &l.id, "leo.input": &l.input, "leo.send": &l.send,
		"leo.generating": &l.generating, "leo.frame": &l.frame, "leo.question": &l.question, "leo.reply": &l.reply, "leo.error": &l.failure,
		"leo.model_menu": &l.modelMenu, "leo.all_models": &l.allModels, "leo.model": &l.model, "leo.ignore": &l.ignore,
		"search.quick": &s.quick, "search.deep": &s.deep, "search.placeholder": &s.placeholder, "search.input": &s.input, "search.answer": &s.answer,
		"search.generating": &s.generating, "search.source": &s.source, "search.captcha": &s.captcha, "search.error": &s.failure, "search.ignore": &s.ignore,
	}
}

// loadPages reads the built-in values, and then the file's if it exists.
func loadPages(file string) (pages, error) {
	p := pages{file: file}
	if err := p.take(builtIn); err != nil {
		return p, err
	}
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return p, nil
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > maxPagesFile) {
		err = fmt.Errorf("it must be a file of at most %d KiB", maxPagesFile>>10)
	}
	var data []byte
	if err == nil {
		data, err = os.ReadFile(file)
	}
	if err == nil {
		err = p.take(data)
	}
	if err != nil {
		return p, fmt.Errorf("%s: %w; correct the file, or remove it to use the built-in values", file, err)
	}
	return p, nil
}

func (p *pages) take(data []byte) error {
	fields := p.fields()
	for documents := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var sections map[string]map[string]yaml.Node
		if err := documents.Decode(&sections); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("it must be YAML with the sections leo and search, plain spaces, and each value in single quotes: %w", err)
		}
		for _, section := range slices.Sorted(maps.Keys(sections)) {
			if section != "leo" && section != "search" {
				return fmt.Errorf("%q is no section; there are leo and search", section)
			}
			for _, name := range slices.Sorted(maps.Keys(sections[section])) {
				key, node := section+"."+name, sections[section][name]
				if fields[key] == nil {
					return fmt.Errorf("line %d: there is no key %s; the keys are %s", node.Line, key, strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
				}
				if err := set(fields[key], key, node); err != nil {
					return fmt.Errorf("line %d: %s: %w", node.Line, key, err)
				}
			}
		}
	}
}

func set(field any, key string, node yaml.Node) (err error) {
	var text string
	if node.Decode(&text) != nil || strings.TrimSpace(text) == "" {
		return errors.New("give one value, in single quotes")
	}
	text = strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " "))                                      // as it comes from a web page
	if strings.IndexAny(text, "‘“") == 0 || strings.Contains(text, "=“") || strings.Contains(text, "=‘") { // CSS would take them for letters
		return errors.New("it has curly quotes; use straight ones")
	}
	switch field := field.(type) {
	case *selector:
		*field = selector{key: key, css: text}
		if strings.Count(text, "(") > maxBrackets {
			return fmt.Errorf("a selector may have at most %d pairs of brackets", maxBrackets)
		}
		if field.SelectorGroup, err = cascadia.ParseGroup(text); err != nil {
			return fmt.Errorf("%q is not a CSS selector: %w", text, err)
		}
	case **regexp.Regexp:
		*field, err = regexp.Compile(text)
	case *string:
		*field = text
		u, err := url.Parse(text)
		switch {
		case strings.HasPrefix(key, "search."):
			if err != nil || !strings.HasPrefix(text, "/") {
				return errors.New("give a path that begins with /; the site is the setting brave.search_url")
			}
		case err != nil || u.Host == "" || !slices.Contains([]string{"brave", "chrome", "http", "https"}, u.Scheme):
			return errors.New("give a brave, chrome, http or https address")
		case key == "leo.resume" && !strings.Contains(text, "{conversation}"):
			return errors.New("put {conversation} where the id goes")
		}
	}
	return err
}

// missing is the error for a page that is not as a selector expects.
func (p pages) missing(s selector, what string) error {
	return fmt.Errorf("%s; if Brave's page has changed, set %s (now `%s`) in %s", what, s.key, s.css, p.file)
}
