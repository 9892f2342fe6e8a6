package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/leap-app/leap/"

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

// forbidden says why one package of this module may not import another, or "".
func forbidden(from, to string) string {
	layers := []string{"cmd", "app", "copilot", "agent", "host"}
	layer := func(path string) int { return slices.IndexFunc(layers, func(l string) bool { return under(path, l) }) }
	switch {
	case from == "app/api":
		return "the API is a leaf"
	case under(from, "ui") && !under(to, "ui", "app/api"):
		return "a front end knows only the API"
	case under(to, "darwin", "host/linux", "ui") && !under(from, "cmd", "app/wire", "darwin", "ui"):
		return "only app/wire and cmd know a real back end or a front end"
	case layer(from) >= 0 && layer(to) >= 0 && layer(to) < layer(from):
		return "imports point one way: " + strings.Join(layers, " → ")
	case under(from, "agent/skill", "agent/learn", "agent/locate", "agent/replay") && under(to, "agent/llm", "agent/loop", "agent/tools", "agent/code"):
		return "teaching and replay need no model"
	}
	return ""
}

func TestImportsPointOneWay(t *testing.T) {
	for _, system := range []string{"linux", "darwin"} {
		list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...")
		list.Env = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0")
		out, err := list.Output()
		if err != nil || !strings.Contains(string(out), module+"agent/replay") {
			t.Fatalf("go list for %s: %v", system, err)
		}
		for line := range strings.Lines(string(out)) {
			paths := strings.Fields(line)
			from := strings.TrimPrefix(paths[0], module)
			for _, path := range paths[1:] {
				if to, ours := strings.CutPrefix(path, module); ours && forbidden(from, to) != "" {
					t.Errorf("%s: %s imports %s, but %s", system, from, to, forbidden(from, to))
				} else if path == "database/sql" && from != "app/store" {
					t.Errorf("%s: %s imports %s, but all SQL is in app/store", system, from, path)
				}
			}
		}
	}
}

func TestTheRulesRefuse(t *testing.T) {
	for _, edge := range [][2]string{{"host", "agent/skill"}, {"ui/cli", "app"}, {"app", "host/linux"}, {"app/api", "host"}, {"agent/replay", "agent/llm"}, {"host/perceive", "host/linux"}} {
		if forbidden(edge[0], edge[1]) == "" {
			t.Errorf("%s may import %s", edge[0], edge[1])
		}
	}
}
