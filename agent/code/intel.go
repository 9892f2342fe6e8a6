package code

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/tools"
)

type intelArgs struct {
	Op     string `json:"op" jsonschema:"outline, definition or references"`
	Path   string `json:"path,omitempty" jsonschema:"the file or folder to outline or look in"`
	Symbol string `json:"symbol,omitempty" jsonschema:"a name, or Type.Name; not for outline"`
}

// An inquiry is one call of code_intel.
type inquiry struct {
	outliner
	owner, name string
	word        *regexp.Regexp
}

func (b bench) codeIntel() tools.Tool {
	return tools.New("code_intel", "Outline a file's declarations, or find where a name is defined or used. Go is parsed; other languages are read by heuristics.",
		func(_ context.Context, a intelArgs) (tools.Action, error) {
			dot := strings.LastIndexByte(a.Symbol, '.')
			q := &inquiry{owner: strings.Trim(a.Symbol[:max(dot, 0)], "(*)"), name: a.Symbol[dot+1:]}
			title, answer := "Outline the code", q.outline
			switch a.Op {
			case "outline":
				q.name = ""
			case "definition":
				title, answer = "Find the definition of "+a.Symbol, q.definitions
			case "references":
				title, answer = "Find the uses of "+a.Symbol, q.references
			default:
				return tools.Action{}, errors.New("op must be outline, definition or references")
			}
			if a.Op != "outline" && (q.name == "" || len(a.Symbol) > 200 || strings.ContainsAny(a.Symbol, " \t\r\n")) {
				return tools.Action{}, errors.New("symbol must be a name, such as Open or File.Close")
			}
			q.word = regexp.MustCompile(`(?:^|[^\pL\pN_])` + regexp.QuoteMeta(q.name) + `(?:$|[^\pL\pN_])`)
			return b.surveying(title, scope{path: a.Path}, func(ctx context.Context, t *tree) (string, error) {
				return q.report(ctx, t, a.Op, answer)
			})
		})
}

func (q *inquiry) report(ctx context.Context, t *tree, op string, answer func(f file, body string) []string) (string, error) {
	files := slices.DeleteFunc(slices.Clone(t.files), func(f file) bool {
		return !outlined(f.path) || len(t.files) > 1 && language(f.path) == "Markdown"
	})
	if len(files) == 0 {
		return "", errors.New("no file there is in a language that code_intel knows; use code_search")
	}
	found, parsed, guessed := listing{limit: 200}, false, false
	if op == "outline" {
		found.limit = 1000
	}
	each(ctx, files, func(f file) []string {
		if body := t.text(f); strings.Contains(body, q.name) {
			return answer(f, body)
		}
		return nil
	}, func(f file, rows []string) bool {
		for _, row := range rows {
			if !found.add(row) {
				return false
			}
			parsed, guessed = parsed || language(f.path) == "Go", guessed || language(f.path) != "Go"
		}
		return true
	})
	text := found.end("Nothing found in " + count(len(files), "source file") + ". code_search looks at all text.")
	if parsed && op == "references" {
		text += "[Go: every identifier named " + q.name + ", whatever its type.]\n"
	}
	if guessed {
		text += "[Heuristic for all but Go: lines are matched by their look, so some may be missing or wrong.]\n"
	}
	return text, nil
}

func (s symbol) span() string {
	if s.end > s.line {
		return fmt.Sprintf("%d-%d", s.line, s.end)
	}
	return strconv.Itoa(s.line)
}

func (q *inquiry) outline(f file, body string) (rows []string) {
	for _, s := range q.symbols(f.path, body) {
		if s.nested && s.data {
			continue
		} else if s.nested {
			s.text = "  " + s.text
		}
		rows = append(rows, s.span()+"\t"+write.Clip(s.text, 200))
	}
	if rows = slices.Compact(rows); rows != nil {
		rows[0] = f.name + "\n" + rows[0]
	}
	return rows
}

func (q *inquiry) definitions(f file, body string) (rows []string) {
	// What comes before the dot may also be a package or a module.
	module := q.owner == filepath.Base(filepath.Dir(f.path)) || q.owner+filepath.Ext(f.path) == filepath.Base(f.path)
	for _, s := range q.symbols(f.path, body) {
		if s.name != q.name || q.owner != "" && q.owner != s.owner && !(module && s.owner == "") {
			continue
		}
		if s.nested && s.owner != "" {
			s.text += " (in " + s.owner + ")"
		}
		rows = append(rows, f.name+":"+s.span()+":"+write.Clip(s.text, shownWidth))
	}
	return rows
}

func (q *inquiry) references(f file, body string) (rows []string) {
	lines := write.Lines(body)
	var uses []int
	if language(f.path) == "Go" {
		uses = goUses(body, q.name)
	} else {
		for i, line := range lines {
			if strings.Contains(line, q.name) && q.word.MatchString(line) {
				uses = append(uses, i+1)
			}
		}
	}
	for _, n := range uses {
		rows = append(rows, fmt.Sprintf("%s:%d:%s", f.name, n, write.Clip(strings.TrimSpace(lines[n-1]), shownWidth)))
	}
	return rows
}
