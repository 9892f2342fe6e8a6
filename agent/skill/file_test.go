package skill

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/leap-app/leap/host"
)

const (
	fixture = "testdata/format-1"
	prose   = "---\nname: tidy\ndescription: Tidy up\nlicense: MIT\n---\nDo it.\n"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// edited loads the fixture with the first old in its skill.yaml replaced.
func edited(t *testing.T, old, new string) (*Skill, error) {
	t.Helper()
	text := string(must(os.ReadFile(fixture + "/" + stepsFile)))
	if !strings.Contains(text, old) {
		t.Fatalf("the fixture has no %q", old)
	}
	return withSteps(t, strings.Replace(text, old, new, 1))
}

func withSteps(t *testing.T, text string) (*Skill, error) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS(fixture)))
	check(os.WriteFile(filepath.Join(dir, stepsFile), []byte(text), 0o600))
	return Load(dir)
}

// Trust and grants are stored under a skill's hash. If this test fails, a release would
// return people's skills to STEP: change the code, and neither the fixture nor the hash.
func TestFormat1KeepsItsHash(t *testing.T) {
	if got := must(Load(fixture)).Hash(); got != "bbf512425d02de6d788ff566" {
		t.Errorf("the hash is now %s", got)
	}
}

func TestHashFollowsWhatARunDoes(t *testing.T) {
	original := must(Load(fixture))
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{"name: file-invoice", "name: other # a comment", true},
		{"description: File", "description: Send", true},
		{"[file an invoice]", "[do the books]", true},
		{"    count: 2\n    commits: true\n", "    count: 2\n", true},
		{"start: https://books", "start: https://other", false},
		{"label: File", "label: Filed", false},
		{"Filed as", "Saved as", false},
		{`example: "true"`, `example: "false"`, false},
		{"app: galculator", "app: other", false},
	} {
		if same := must(edited(t, c.old, c.new)).Hash() == original.Hash(); same != c.same {
			t.Errorf("%q for %q: same hash: %t", c.new, c.old, same)
		}
	}
	s := must(Load(fixture))
	if s.Evidence["e1"] = (Evidence{Element: host.Element{Role: host.TextField, ID: "other"}}); s.Hash() == original.Hash() {
		t.Error("the hash leaves out the evidence")
	}
}

func TestTheManualsExampleParses(t *testing.T) {
	example := regexp.MustCompile("(?s)```yaml\n(format:.*?)```").FindSubmatch(must(os.ReadFile("../../docs/skills.md")))
	if example == nil {
		t.Fatal("docs/skills.md has no example")
	}
	if s, err := (Files{stepsFile: example[1]}).Parse(); err != nil || !s.Steps[len(s.Steps)-1].Commits {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestAnyTextSurvivesSaving(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", "\t", "\n", " "}).Draw(t, "indent") + awkward().Draw(t, "text") + rapid.SampledFrom([]string{"", "\n"}).Draw(t, "end")
		s := &Skill{Format: Format, Name: "s", Description: text, Parameters: []Param{{Name: "a", Type: LongText, Options: []string{text}}},
			Steps: []Step{{Do: Fill, In: Place{App: "app"}, Target: &Target{Role: host.TextArea, Label: Literal(text)}, Value: Literal(text),
				Expect: []Expect{{Shows, Literal(text) + AnyText}}}}}
		if _, err := s.Parameters[0].Normalize(text); err == nil {
			s.Parameters[0].Example = &text
		}
		files := must(s.Files())
		if got, err := files.Parse(); err != nil || !reflect.DeepEqual(got, s) {
			t.Fatalf("read back as %+v, %v, from\n%s", got, err, files[stepsFile])
		}
	})
}

func TestEditorsChangeNothing(t *testing.T) {
	text := string(must(os.ReadFile(fixture + "/" + stepsFile)))
	for name, variant := range map[string]string{
		"BOM": "\uFEFF" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "markers": "---\n" + text + "...\n", "an empty second document": text + "---\n",
		"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
	} {
		if s, err := withSteps(t, variant); err != nil || !reflect.DeepEqual(s, must(Load(fixture))) {
			t.Errorf("%s: %+v, %v", name, s, err)
		}
	}
}

func TestATickMeansWhatItSays(t *testing.T) {
	for value, want := range map[string]Template{"true": "true", "True": "true", "yes": "true", "false": "false", "off": "false"} {
		if got := must(edited(t, `"{{urgent}}"`, value)).Steps[6].Value; got != want {
			t.Errorf("value: %s is read as %q", value, got)
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"format: 1", "format: 2\nfuture: true", "update Leap"},
		{"format: 1\n", "", "does not say its format"},
		{"    append: true", "    apend: true", `unknown key "apend"`},
		{"steps:", "steps: [", "line"},
		{"  - do: open", "\t- do: open", "a tab in place of spaces"},
		{"    button: right", "    value: ticked", "step 10: menu takes true, false"},
		{"  - do: keypad", "---\nsteps:\n  - do: keypad", "second document"},
		{"name: file-invoice", "name: ../up", "cannot be a skill's name"},
		{"start: https://books.example/new", "start: javascript:void(0)", "not an http"},
		{"name: notes", "name: customer", "listed twice"},
		{"type: path", "type: folder", "unknown type"},
		{"type: path", "type: path, pinned: true", "no example"},
		{"type: secret", "type: secret, example: x", "cannot have an example"},
		{`"2031-04-09"`, "04/09/2031", "only one way"},
		{"do: choose", "do: shell", `step 6: unknown action "shell"`},
		{"in: {app: chromium}", "in: {}", "names no app"},
		{`origin: "https://books.example"`, `origin: "https://books.example/new"`, "not an origin"},
		{"    target: {role: choice, label: Terms}\n", "", "needs a target"},
		{"role: checkbox", "role: button", "tick works on"},
		{`"{{urgent}}"`, "ticked", "step 7: tick"},
		{`"{{urgent}}"`, `"{{customer}}"`, "step 7: tick"},
		{`value: "{{urgent}}"`, "", "step 7: tick"},
		{"value: https://books.example/new", `value: "https://{{customer}}.example/"`, "fixed http"},
		{"target: {role: text}", "target: {role: password field}", "cannot read a password"},
		{"key: return", "key: Enter", "unknown key"},
		{"count: 2", "count: 4", "count of 1 to 3"},
		{"{sign: clears}", "{sign: shows}", "cannot expect"},
		{"{{terms}}", "{{term}}", "neither a parameter"},
		{"into: total", "into: pin", "variable's name"},
		{`value: "*2="`, `value: "{{pin}}"`, "whole value of a fill"},
		{"Filed as", "{{pin}}", "whole value of a fill"},
		{`value: "{{pin}}"`, "value: hunter2", "type secret"},
		{"evidence: e1", "evidence: e2", "not in evidence.json"},
	} {
		_, err := edited(t, c[0], c[1])
		wantError(t, err, c[2])
	}
}

func TestLimits(t *testing.T) {
	sized := func(steps, parameters, name int) *Skill {
		s := &Skill{Format: Format, Name: strings.Repeat("n", name), Steps: slices.Repeat([]Step{{Do: Key, Key: host.Tab, In: Place{App: "app"}}}, steps)}
		for i := range parameters {
			s.Parameters = append(s.Parameters, Param{Name: fmt.Sprint("p", i), Type: Text})
		}
		return s
	}
	if _, err := must(sized(MaxSteps, MaxParameters, maxName).Files()).Parse(); err != nil {
		t.Error(err)
	}
	wordy := sized(1, 0, 1)
	wordy.Description = strings.Repeat("x", MaxFile)
	for want, s := range map[string]*Skill{"no steps": sized(0, 0, 1), "501 steps": sized(MaxSteps+1, 0, 1), "201 parameters": sized(1, MaxParameters+1, 1),
		"at most 64 bytes": sized(1, 0, maxName+1), "limit of 1 MiB": wordy} {
		_, err := s.Files()
		wantError(t, err, want)
	}
	_, err := edited(t, "format: 1", "format: 1 #"+wordy.Description)
	wantError(t, err, "limit of 1 MiB")
}

func TestAFileCannotRemoveACommitMark(t *testing.T) {
	for step, commits := range map[string]bool{
		"do: press, target: {role: button, label: OK}, commits: false":                          true,
		"do: press, target: {role: button, label: Next}, expect: [{sign: page, text: x}]":       true,
		"do: press, target: {role: link, label: Delete}, expect: [{sign: page, text: x}]":       true,
		"do: press, target: {role: tab, label: 删除账户}":                                           true,
		"do: press, target: {role: button, label: Add}, expect: [{sign: fields}, {sign: gone}]": true,
		"do: key, key: return":                                                               true,
		"do: type, value: x":                                                                 true,
		"do: drag, target: {role: row}, to: {role: list}":                                    true,
		"do: fill, target: {role: text field}, value: x, commits: true":                      true,
		"do: fill, target: {role: text field, label: Delete}, value: x":                      false,
		"do: press, target: {role: link, label: Postcodes}, expect: [{sign: page, text: x}]": false,
		"do: press, target: {role: button, label: Add}, expect: [{sign: fields}]":            false,
		"do: key, key: tab":                                                                  false,
	} {
		s := must(Files{stepsFile: fmt.Appendf(nil, "{format: 1, name: s, steps: [{in: {app: a}, %s}]}", step)}.Parse())
		if s.Steps[0].Commits != commits {
			t.Errorf("%s: commits is %t", step, !commits)
		}
	}
}

func TestRisk(t *testing.T) {
	for _, c := range [][3]string{{"Place order", "", "pays"}, {"Löschen", "", "deletes"}, {"OK", "Message sent", "sends"}, {"{{a}}", "", "deletes"}, {"Display", "Saved {{a}}", ""}} {
		st := Step{Do: Press, Target: &Target{Label: Template(c[0])}, Expect: []Expect{{Shows, Template(c[1])}}}
		if got := st.Risk(Values{"a": "Remove deleted"}); got != c[2] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestLibraryRecovers(t *testing.T) {
	for name, c := range map[string]struct {
		folders []string
		want    string // the folder that becomes the skill
	}{
		"while writing":       {[]string{"s", ".new-s"}, "s"},
		"between the renames": {[]string{".old-s", ".new-s"}, ".old-s"},
		"before clearing up":  {[]string{"s", ".old-s"}, "s"},
		"while deleting":      {[]string{".new-s"}, ""},
	} {
		l := Library{t.TempDir()}
		for _, folder := range c.folders {
			check(os.Mkdir(l.Path(folder), 0o700))
			check(os.WriteFile(l.Path(folder+"/"+proseFile), []byte(prose+folder), 0o600))
		}
		check(l.Recover())
		s, err := l.Get("s")
		if left := must(os.ReadDir(l.Dir)); len(left) != min(len(c.want), 1) || c.want != "" && (err != nil || s.Prose != prose+c.want) {
			t.Errorf("a crash %s leaves %v: %+v, %v", name, left, s, err)
		}
	}
}

func TestLibrary(t *testing.T) {
	l, s := Library{t.TempDir()}, must(Load(fixture))
	check(l.Put(s))
	wantError(t, l.Put(&Skill{Name: s.Name}), "no steps")
	if got := must(l.Get(s.Name)); !reflect.DeepEqual(got, s) {
		t.Errorf("got %+v", got)
	}
	if err := l.Delete(".."); !errors.Is(err, ErrNotFound) {
		t.Errorf("deleting the folder above: %v", err)
	}
	check(errors.Join(l.Delete(s.Name), l.Recover()))
	if _, err := l.Get(s.Name); !errors.Is(err, ErrNotFound) || must(l.Names()) != nil {
		t.Errorf("the skill came back: %v", err)
	}
}

func TestExportAndImport(t *testing.T) {
	for _, s := range []*Skill{must(Load(fixture)), must(Files{proseFile: []byte(prose)}.Parse())} {
		for dest, src := range map[string]string{"out": "out", "in/out.ZIP": "in/out.ZIP", "folder": "folder/SKILL.md"} {
			dir := t.TempDir()
			check(s.Export(filepath.Join(dir, dest)))
			wantError(t, s.Export(filepath.Join(dir, dest)), "already exists")
			if got, err := Import(filepath.Join(dir, src)); err != nil || !reflect.DeepEqual(got, s) {
				t.Errorf("%s by way of %s: %+v, %v", s.Name, dest, got, err)
			}
		}
	}
}

func TestZipFilesFromElsewhere(t *testing.T) {
	for name, c := range map[string]struct {
		files   map[string]string
		refusal string
	}{
		"from Finder":    {files: map[string]string{"tidy/SKILL.md": prose, "__MACOSX/tidy/._SKILL.md": "\x00"}},
		"from Windows":   {files: map[string]string{`tidy\SKILL.md`: "\uFEFF" + strings.ReplaceAll(prose, "\n", "\r\n")}},
		"paths lead out": {files: map[string]string{"../SKILL.md": prose, "../other": "x"}},
		"two skills":     {map[string]string{"a/SKILL.md": prose, "b/SKILL.md": prose}, "more than one"},
		"no skill":       {map[string]string{"README": "x"}, "neither"},
		"large unpacked": {map[string]string{"SKILL.md": prose + strings.Repeat(" ", MaxFile)}, "limit of 1 MiB"},
		"no front":       {map[string]string{"SKILL.md": "# Tidy\n"}, "no front matter"},
	} {
		t.Run(name, func(t *testing.T) {
			var b bytes.Buffer
			zw := zip.NewWriter(&b)
			for name, text := range c.files {
				must(must(zw.Create(name)).Write([]byte(text)))
			}
			dir := t.TempDir()
			check(errors.Join(zw.Close(), os.Mkdir(dir+"/in", 0o700), os.WriteFile(dir+"/in/s.zip", b.Bytes(), 0o600)))
			if s, err := Import(dir + "/in/s.zip"); c.refusal != "" {
				wantError(t, err, c.refusal)
			} else if err != nil || s.Name != "tidy" || s.Description != "Tidy up" || len(must(os.ReadDir(dir))) != 1 {
				t.Errorf("%+v, %v", s, err)
			}
		})
	}
}
