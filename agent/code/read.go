package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/tools"
)

const (
	pageLines = 2000
	maxLine   = 2000
	// maxImage is 5 MB in base64, the most that every provider takes.
	maxImage = 3_750_000
)

type readArgs struct {
	Path   string `json:"path" jsonschema:"a file or folder"`
	Offset int    `json:"offset,omitempty" jsonschema:"the first line, from 1; a negative one counts from the end"`
	Limit  int    `json:"limit,omitempty" jsonschema:"how many lines"`
}

func (b bench) fileRead() tools.Tool {
	return tools.New("file_read", "Read a text file or an image, or list a folder. Each line of text comes after its number and a tab, which are not part of the file.",
		func(_ context.Context, a readArgs) (tools.Action, error) {
			if a.Limit < 0 {
				return tools.Action{}, errors.New("limit cannot be negative")
			}
			path := b.Abs(a.Path)
			return b.reading("Read "+b.Rel(path), path, func(_ context.Context, target string) (tools.Result, error) {
				return b.read(b.Rel(path), target, a)
			})
		})
}

func (b bench) read(name, target string, a readArgs) (tools.Result, error) {
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return listFolder(name, target, a)
	}
	data, _, err := write.Load(target, write.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return tools.Result{}, missing(name)
	} else if err != nil {
		return tools.Result{}, err
	}
	text, err := write.Decode(data)
	if err != nil {
		return readImage(name, data)
	}
	lines := write.Lines(text.Body)
	width := maxLine
	if a.Limit == 1 || len(text.Body) < budget/2 {
		width = budget - 100
	}
	clipped := false
	shown, err := page(len(lines), "line", a, func(i int) string {
		clipped = clipped || len(lines[i]) > width
		return fmt.Sprintf("%d\t%s", i+1, write.Clip(lines[i], width))
	})
	if err != nil {
		return tools.Result{}, err
	}
	if clipped && width == maxLine {
		shown += "[Long lines are cut. Read one with limit 1 to see more of it.]\n"
	}
	if form := text.Form(); form != "" {
		shown += "[Read as " + form + ", which edits keep.]\n"
	}
	b.kit.remember(target, data)
	return tools.Result{Text: shown}, nil
}

func missing(name string) error {
	return fmt.Errorf("%s does not exist; look for it with file_find", name)
}

func readImage(name string, data []byte) (tools.Result, error) {
	switch kind := http.DetectContentType(data); kind {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		if len(data) > maxImage {
			return tools.Result{}, fmt.Errorf("%s is an image of %d bytes, and the limit is %d; make a smaller copy", name, len(data), maxImage)
		}
		return tools.Result{Text: fmt.Sprintf("%s (%s, %d bytes)", name, kind, len(data)), Images: []llm.Image{{Type: kind, Data: data}}}, nil
	default:
		return tools.Result{}, fmt.Errorf("%s has zero bytes or other control characters, so it is taken for a binary file (%s, %d bytes); use a program that understands it", name, kind, len(data))
	}
}

func listFolder(name, dir string, a readArgs) (tools.Result, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return tools.Result{}, fmt.Errorf("%s cannot be listed: %w", name, err)
	}
	shown, err := page(len(entries), "item", a, func(i int) string {
		entry := spell(entries[i].Name())
		if entries[i].IsDir() {
			return entry + "/"
		}
		if to, err := os.Readlink(filepath.Join(dir, entries[i].Name())); err == nil {
			return entry + " -> " + spell(to)
		}
		if info, err := entries[i].Info(); err == nil {
			entry += " (" + count(int(info.Size()), "byte") + ")"
		}
		return entry
	})
	return tools.Result{Text: shown}, err
}

// spell quotes a file's name if it could be taken for more than one line.
func spell(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r < ' ' }) {
		return fmt.Sprintf("%q", name)
	}
	return name
}

// page shows those of total rows that were asked for and fit, and says how to go on.
func page(total int, unit string, a readArgs, row func(i int) string) (string, error) {
	if total == 0 {
		return "[It is empty.]\n", nil
	}
	first := max(a.Offset-1, 0)
	if a.Offset < 0 {
		first = max(total+a.Offset, 0)
	}
	if first >= total {
		return "", fmt.Errorf("offset %d is past the end: it has %s", a.Offset, count(total, unit))
	}
	var out strings.Builder
	next := first
	for ; next < total && next-first < cmp.Or(a.Limit, pageLines); next++ {
		line := row(next)
		if out.Len()+len(line) > budget && next > first {
			break
		}
		out.WriteString(line + "\n")
	}
	if next < total {
		fmt.Fprintf(&out, "[Shown: %d to %d of %s. Go on with offset %d.]\n", first+1, next, count(total, unit), next+1)
	}
	return out.String(), nil
}
