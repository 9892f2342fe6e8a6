package code

import (
	"cmp"
	"context"
	"fmt"
	"go/token"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/tools"
)

type mapArgs struct {
	Path   string `json:"path,omitempty" jsonschema:"the folder to map"`
	Budget int    `json:"budget,omitempty" jsonschema:"the size of the map in bytes; 8000 unless given"`
}

func (b bench) repoMap() tools.Tool {
	return tools.New("repo_map", "Get an overview of a project: its languages, folders, files and top-level symbols. Map a folder of it for more detail.",
		func(_ context.Context, a mapArgs) (tools.Action, error) {
			return b.surveying("Map the files", scope{path: a.Path}, func(ctx context.Context, t *tree) (string, error) {
				room := max(1000, min(cmp.Or(a.Budget, 8000), budget)) - 250 // for the notes
				head := count(len(t.files), "file") + languages(t.files) + "\n"
				head += folders(t.files, (room-len(head))/2)
				return head + declarations(ctx, t, room-len(head)), nil
			})
		})
}

func languages(files []file) string {
	tally := map[string]int{}
	for _, f := range files {
		tally[language(f.path)]++
	}
	delete(tally, "")
	names := slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return cmp.Or(tally[b]-tally[a], cmp.Compare(a, b)) })
	text := ""
	for _, name := range names[:min(len(names), 8)] {
		text += fmt.Sprintf(", %d %s", tally[name], name)
	}
	return text
}

// folders draws the tree within room bytes: the files at the top, then folders with their numbers of files, the shallow and large ones first.
func folders(files []file, room int) string {
	tally := map[string]int{}
	var top []string
	for _, f := range files {
		if !strings.Contains(f.below, "/") {
			top = append(top, spell(f.below))
		}
		for dir := path.Dir(f.below); dir != "."; dir = path.Dir(dir) {
			tally[dir]++
		}
	}
	text := ""
	if top != nil {
		text = "At the top: " + some(top, room/3) + "\n"
	}
	depth := func(dir string) int { return strings.Count(dir, "/") }
	row := func(dir string) string {
		return fmt.Sprintf("%s%s/ %d\n", strings.Repeat(" ", depth(dir)), spell(path.Base(dir)), tally[dir])
	}
	dirs := slices.SortedFunc(maps.Keys(tally), func(a, b string) int { return cmp.Or(depth(a)-depth(b), tally[b]-tally[a], cmp.Compare(a, b)) })
	fit := 0
	for room -= len(text); fit < len(dirs) && len(row(dirs[fit])) <= room; fit++ {
		room -= len(row(dirs[fit]))
	}
	slices.SortFunc(dirs[:fit], func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) })
	for _, dir := range dirs[:fit] {
		text += row(dir)
	}
	if fit < len(dirs) {
		text += fmt.Sprintf("[And %s.]\n", count(len(dirs)-fit, "more folder"))
	}
	return text
}

// some joins as many names as fit in room bytes, and counts the rest.
func some(names []string, room int) string {
	for i, name := range names {
		if room -= len(name) + 1; room < 0 {
			return strings.TrimSpace(fmt.Sprintf("%s +%d", strings.Join(names[:i], " "), len(names)-i))
		}
	}
	return strings.Join(names, " ")
}

// declarations lists the top-level symbols of as many source files as fit in room bytes.
func declarations(ctx context.Context, t *tree, room int) string {
	sources := ranked(t.files)
	width := max(80, room/max(len(sources), 1)-30)
	var o outliner
	var rows []string
	each(ctx, sources, func(f file) string {
		var public, private []string
		for _, s := range o.symbols(f.path, t.text(f)) {
			switch {
			case s.owner != "" || s.nested:
			case s.data || s.name[0] == '_' || language(f.path) == "Go" && !token.IsExported(s.name):
				private = append(private, s.name)
			default:
				public = append(public, s.name)
			}
		}
		return some(slices.Compact(append(public, private...)), width)
	}, func(f file, names string) bool {
		if names == "" {
			return true
		}
		row := spell(f.below) + ": " + names + "\n"
		if room -= len(row); room >= 0 {
			rows = append(rows, row)
		}
		return room >= 0
	})
	if rows == nil {
		return ""
	}
	slices.Sort(rows)
	return fmt.Sprintf("Symbols in %d of %s, tests aside (heuristic for all but Go):\n%s", len(rows), count(len(sources), "source file"), strings.Join(rows, ""))
}

// ranked returns the source files that are not tests or borrowed, those that say most about a project first:
// near the top, spread over the folders, and in each first one that is named as the folder or as an entry point.
func ranked(files []file) []file {
	aside := strings.Fields("/test/ /tests/ /testdata/ /__tests__/ /vendor/ /node_modules/ /third_party/ _test. .test. .spec. /test_ .min. .pb.")
	entries := strings.Fields("main index lib mod app __init__")
	byFolder := map[string][]file{}
	for _, f := range files {
		if !outlined(f.path) || language(f.path) == "Markdown" || slices.ContainsFunc(aside, func(part string) bool { return strings.Contains("/"+f.below, part) }) {
			continue
		}
		dir, stem := path.Dir(f.path), strings.TrimSuffix(path.Base(f.path), path.Ext(f.path))
		if stem == path.Base(dir) || slices.Contains(entries, stem) {
			byFolder[dir] = slices.Insert(byFolder[dir], 0, f)
		} else {
			byFolder[dir] = append(byFolder[dir], f)
		}
	}
	rank := map[string]int{}
	var sources []file
	for _, in := range byFolder {
		for i, f := range in {
			sources, rank[f.path] = append(sources, f), i+strings.Count(f.below, "/")
		}
	}
	slices.SortFunc(sources, func(a, b file) int { return cmp.Or(rank[a.path]-rank[b.path], cmp.Compare(a.path, b.path)) })
	return sources
}
