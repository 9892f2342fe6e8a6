package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/leap-app/leap/agent/safety/place"
)

func judge(t *testing.T) Judge {
	home := t.TempDir()
	if err := os.Mkdir(home+"/work", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(home+"/elsewhere", home+"/work/link"); err != nil {
		t.Fatal(err)
	}
	return Judge{Places: place.New(home, home+"/work", home+"/state")}
}

func TestModes(t *testing.T) {
	j := judge(t)
	dir := j.Places.Workspace
	file := func(c Category, path string) Need {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		return Need{Category: c, Paths: []string{path}}
	}
	run := func(command string) Need { return Need{Category: Shell, Command: command, Dir: dir} }
	for _, c := range []struct {
		need Need
		want string // in each of Modes, and then after "always": y allows, ? asks, n denies
	}{
		{file(Read, "a"), "yyyyyyy"}, {file(Read, ".env"), "???y???"}, {file(Read, "../state/vault"), "???????"},
		{file(Write, "a"), "?ynyy?y"}, {file(Write, "link"), "??ny???"}, {file(Write, ".GIT/config"), "??ny???"}, {file(Write, ".leap/permissions.json"), "??n????"},
		{file(Write, "/private/ETC/hosts"), "nnnnnnn"}, {file(Write, "/private/var/folders/x/a"), "??ny???"},
		{run("ls"), "yyyyyyy"}, {run("go test ./..."), "??nyy?y"}, {run("mkdir ../a"), "??ny??y"}, {run("rm a"), "??ny???"}, {run("leap status"), "??n????"}, {run("rm -rf /"), "nnnnnnn"},
		{Need{Category: Skill}, "yynyyyy"}, {Need{Category: Look}, "???yy?y"}, {Need{Category: Desktop}, "??nyy?y"}, {Need{Category: Desktop, Risk: "it pays"}, "??ny???"},
	} {
		letter, got := map[Decision]string{Allow: "y", Ask: "?", Deny: "n"}, ""
		for _, j.Mode = range Modes() {
			got += letter[j.Decide(c.need, nil).Decision]
		}
		j.Mode = Default
		if got += letter[j.Decide(c.need, []string{j.Decide(c.need, nil).Grant}).Decision]; got != c.want {
			t.Errorf("%+v: got %s, want %s", c.need, got, c.want)
		}
	}
}

func TestGrantsAreNarrow(t *testing.T) {
	need := Need{Category: External, Scope: "files"}
	granted := []string{Judge{}.Decide(need, nil).Grant}
	if (Judge{}).Decide(Need{Category: External, Scope: "mail"}, granted).Decision != Ask || (Judge{Mode: Bubble, Subagent: true}).Decide(need, granted).Decision != Ask {
		t.Error("a grant covered another server, or a sub-agent in the bubble mode")
	}
}

func saved(t *testing.T, text string) File {
	path := filepath.Join(t.TempDir(), "permissions.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return File{Path: path}
}

func TestRules(t *testing.T) {
	const text = `{"version": 1, "rules": [
{"id": "a", "decision": "allow", "prefix": ["git"]}, {"id": "b", "decision": "deny", "prefix": ["git", "push"]},
{"id": "c", "decision": "ask", "prefix": ["git", "log"]}, {"id": "d", "decision": "allow", "prefix": ["rm"]}, {"id": "e", "decision": "deny", "prefix": ["WebFetch"]}]}`
	marked, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	bare, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	j := judge(t)
	for _, form := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), marked, bare} {
		var err error
		if j.Rules, err = Load(saved(t, form), File{Path: t.TempDir() + "/none"}); err != nil {
			t.Fatal(err)
		}
		for command, want := range map[string]Decision{
			"git pull && ls": Allow, "git commit -m push": Allow, "git pull; make": Ask, "git pull > a": Ask, "git pull $(make)": Ask, "PATH=. git pull": Ask, "./git pull": Ask, "git log": Ask,
			"git push": Deny, "ls; env /usr/bin/git -C a push": Deny, "sh -c 'git push'": Deny, "rm -rf /": Deny, "rm .leap/permissions.json": Ask,
		} {
			if r := j.Decide(Need{Tool: "shell", Category: Shell, Command: command, Dir: j.Places.Workspace}, nil); r.Decision != want {
				t.Errorf("%q: %+v", command, r)
			}
		}
		if r := j.Decide(Need{Tool: "web_fetch", Category: Network}, nil); r.Decision != Deny {
			t.Errorf("a denied tool: %+v", r)
		}
	}
}

func TestBrokenRules(t *testing.T) {
	const rule = `{"id": "a", "decision": "deny", "prefix": ["x"]`
	for _, text := range []string{"", "{", `{"version": 2}`, `{"version": 1} {}`, `{"version": 1, "rule": []}`, `{"version": 1, "rules": [{"id": "a", "decision": "deny"}]}`,
		`{"version": 1, "rules": [` + rule + `}, ` + rule + `}]}`, `{"version": 1, "rules": [` + rule + `, "match": [["y"]]}]}`} {
		if _, err := Load(saved(t, text)); err == nil {
			t.Errorf("%q was loaded", text)
		}
	}
}
