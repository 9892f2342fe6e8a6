package skill

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// checkAgentSkill holds a folder to the Agent Skills specification, and returns its body.
func checkAgentSkill(t *testing.T, dir string) string {
	t.Helper()
	parts := strings.SplitN(string(must(os.ReadFile(filepath.Join(dir, proseFile)))), "---", 3) // as the reference validator does
	var front struct {
		Name, Description, License, Compatibility string
		Tools                                     string `yaml:"allowed-tools"`
		Metadata                                  map[string]string
	}
	dec := yaml.NewDecoder(strings.NewReader(parts[1]))
	dec.KnownFields(true)
	check(dec.Decode(&front))
	if n := utf8.RuneCountInString(front.Description); parts[0] != "" || n == 0 || n > 1024 || front.Name != filepath.Base(dir) ||
		len(front.Name) > 64 || !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(front.Name) {
		t.Errorf("%s has %+v", dir, front)
	}
	return parts[2]
}

func TestAnExportIsAnAgentSkill(t *testing.T) {
	var seen []string
	for _, name := range []string{"plain", "Book_Ticket", "a---b-", "_", "订票", "退票", "Café", "2024", "टिकट", strings.Repeat("x", 61) + "订"} {
		if seen = append(seen, AgentName(name)); slices.Index(seen, AgentName(name)) < len(seen)-1 {
			t.Errorf("%s is spelled as another name is", name)
		}
		for _, description := range []string{"", "a --- b: \"c\"\n\td", strings.Repeat("长 ", 900)} {
			taught := must(Load(fixture))
			taught.Name, taught.Description = name, description
			for _, s := range []*Skill{taught, must(Written(name, description, "Do it.\n"))} {
				dir := filepath.Join(t.TempDir(), AgentName(name))
				check(s.Export(dir))
				body := checkAgentSkill(t, dir)
				if back := must(Import(dir)); back.Name != name || back.Hash() != s.Hash() {
					t.Errorf("%s came back as %s", name, back.Name)
				}
				if s == taught && (!strings.Contains(body, "leap run --skill "+name+" ") || !strings.Contains(body, "`"+ToolName(name)+"`") || strings.Contains(body, "--yes")) {
					t.Errorf("%s says:\n%s", name, body)
				}
			}
		}
	}
}

func TestFieldsOutsideTheFormatSurviveAnExport(t *testing.T) {
	s := must(Renamed("---\r\nname: a\r\nplatforms: [macos]\r\nallowed-tools: [Read, Grep]\r\nmetadata: {version: 1, hermes: {tags: [x]}}\r\n---\r\nBody.\r\n", "a"))
	dir := filepath.Join(t.TempDir(), "other")
	check(s.Export(dir))
	if body := checkAgentSkill(t, dir); body != "\nBody.\r\n" {
		t.Errorf("the body is %q", body)
	}
	if back := must(Import(dir)); back.Name != "a" || !strings.Contains(back.Prose, "platforms:\n  - macos") {
		t.Errorf("it came back as:\n%s", back.Prose)
	}
}
