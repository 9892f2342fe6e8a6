package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fernet/fernet-go"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
)

const conf = "profiles/default/config/"

func read(t *testing.T, files map[string]string) *Bundle {
	t.Helper()
	home := t.TempDir()
	for name, text := range files {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	b, err := LeapFlow{Home: home, Profile: "default", Getenv: func(string) string { return "" }}.Read()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

// settings spells all that a bundle would set.
func settings(b *Bundle) string {
	all := slices.Clone(b.Settings)
	for _, m := range b.Models {
		all = append(all, m.URL, m.Name, m.Key)
	}
	var out []string
	for _, s := range all {
		if s.Value != nil {
			out = append(out, fmt.Sprint(s.Key, "=", s.Value))
		}
	}
	return strings.Join(out, " ")
}

func failures(b *Bundle) (out []string) {
	for _, item := range b.Rest {
		if item.Status == api.Unreadable {
			out = append(out, item.Name+": "+item.Note)
		}
	}
	return out
}

func TestSettings(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 9; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	const main = "llm.base_url=http://h/v1 llm.model=m"
	for name, c := range map[string]struct{ user, llm, want, fails string }{
		"later wins":      {"llm: {model: old, base_url: 'http://h/v1'}", "llm: {model: m}", main, ""},
		"null unsets":     {"llm: {model: old, max_retries: 9}", "llm: {model: null, max_retries: }", "", ""},
		"defaults":        {"", "llm: {model: m}", "llm.base_url=" + config.LeapFlowURL + " llm.model=m", ""},
		"from Windows":    {"", "\uFEFFllm:\r\n  model: m\r\n  base_url: http://h/v1\r\n", main, ""},
		"merge keys":      {"", "x: &x {model: old, base_url: 'http://h/v1'}\nllm: {model: m, <<: *x}", main, ""},
		"privacy grows":   {"privacy: {sensitive_apps: [a]}", "privacy: {sensitive_apps: 'b, c'}", "privacy.sensitive_apps=[a b c]", ""},
		"no text":         {"", "text: {capture_enabled: false}", "privacy.rules=[*::structural]", ""},
		"no bypass":       {"approval: {bypass: true}\ntools: {terminal_session_enabled: true}\nmock: {host: true}", "", "", ""},
		"fallback list":   {"llm: {model: m, base_url: 'http://h/v1'}", "llm: {fallback_providers: [{model: f, api_key: hush}]}", main + " llm.fallback_model=f llm.fallback_api_key=secret://profile/leapflow/llm/fallback_api_key", ""},
		"bad address":     {"", "llm: {base_url: hush, api_key: hush}", "", "not an http"},
		"address unknown": {"llm: {api_key: hush}\ncopilot: {enabled: no}", "llm: [hush", "copilot.hints=false", "not YAML"},
		"alias bomb":      {"", bomb, "", "over the limit"},
		"alias cycle":     {"", "a: &a {b: *a}", "", "over the limit"},
		"deep":            {"", strings.Repeat("{a: ", 100) + strings.Repeat("}", 100), "", "16 levels"},
		"large":           {"", strings.Repeat("#", maxFile+1), "", "1 MiB"},
	} {
		b := read(t, map[string]string{"config/user.yaml": c.user, conf + "llm.yaml": c.llm})
		failed := strings.Join(failures(b), "\n")
		if settings(b) != c.want || !strings.Contains(failed, c.fails) || c.fails == "" && failed != "" || strings.Contains(fmt.Sprint(b.Rest), "hush") {
			t.Errorf("%s: got %q and %v", name, settings(b), b.Rest)
		}
	}
}

func TestOnlyTheRestrictionsOfFieldsAreCarried(t *testing.T) {
	b := read(t, map[string]string{conf + "perceptual_fields.yaml": "rules:\n- app: chat\n  default_level: opaque\n  contexts: {allow: [team], deny: ['*pay*|*hr*']}\n"})
	if got := settings(b); got != "privacy.rules=[chat::opaque chat:*pay*:deny chat:*hr*:deny]" || len(b.Rest) != 1 {
		t.Errorf("got %s and %v", got, b.Rest)
	}
}

func TestEachSecretIsVerified(t *testing.T) {
	var key, other fernet.Key
	other[0] = 1
	seal := func(text string, key *fernet.Key) string {
		token, err := fernet.EncryptAndSignAtTime([]byte(text), key, time.Unix(1, 0))
		if err != nil {
			t.Fatal(err)
		}
		return string(token)
	}
	token := seal("hush", &key)
	records := map[string]string{"a good one": token, "skills/a/b": token, "pool": seal("one, two", &key), "foreign": seal("hush", &other), "cut": token[:60]}
	for i := 0; i < len(token)-4; i++ {
		records[fmt.Sprint("changed/", i)] = token[:i] + map[bool]string{true: "B", false: "A"}[token[i] == 'A'] + token[i+1:]
	}
	text := `{"secret://profile/plain": {"value": "hush"}, "secret://profile/odd": 7`
	for name, token := range records {
		text += fmt.Sprintf(`, "secret://profile/%s": {"value": "enc:fernet:%s"}`, name, token)
	}
	b := read(t, map[string]string{"profiles/default/secrets/vault.json": text + "}", "profiles/default/secrets/vault.key": key.Encode() + "\r\n",
		conf + "llm.yaml": "llm: {api_key_ref: 'secret://profile/pool'}", "secrets/vault.json": `{"secret://global/keyless": {"value": "enc:fernet:` + token + `"}}`})
	var got []string
	for _, s := range b.Secrets {
		got = append(got, strings.TrimPrefix(s.Ref, "secret://profile/")+"="+s.Value)
	}
	if want := []string{"a_good_one=hush", "pool=one, two", "leapflow/skills/a/b=hush", "leapflow/llm/api_key=one"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if failed := failures(b); len(failed) != len(records) || strings.Contains(fmt.Sprint(failed), "hush") {
		t.Errorf("%d of %d failed: %v", len(failed), len(records), failed)
	}
}

func TestSkills(t *testing.T) {
	long := strings.Repeat("发票", 30)
	b := read(t, map[string]string{
		"skills/My Skill.v2/SKILL.md": "---\nname: My Skill.v2\ndescription: d\n---\nPay 5 --- now.\n",
		"skills/bare/SKILL.md":        "# no front matter",
		"skills/a.json":               `{"title": "` + long + `", "steps": ["one"]}`,
		"skills/b.json":               `{"title": "` + long + `!", "steps": "two"}`,
		"skills/c.json":               `{"title": "../Ann's \n---\n list", "steps": [{"do": 1}, null], "parameters": ["p", {"name": "q", "example": 1.50, "required": true}]}`,
		"skills/d.json":               `{"title": "Gone", "steps": ["x"], "status": "deleted"}`,
		"skills/e.json":               `{"name": "package"}`,
		"skills/f.json":               strings.Repeat("[", 20000),
		"package.json":                `{"name": "package"}`,
	})
	var names []string
	for _, s := range b.Skills {
		if names = append(names, s.Name); skill.CheckName(s.Name) != nil {
			t.Errorf("%q is unfit", s.Name)
		}
	}
	cut := "skill-" + strings.Repeat("发票", 8) + "发"
	if !slices.Equal(names, []string{"my-skillv2", cut, cut + "-2", "anns-list"}) || len(failures(b)) != 3 || len(b.Rest) != 4 {
		t.Fatalf("got %q and %v", names, b.Rest)
	}
	for i, want := range []string{"Pay 5 --- now.", "1. one", "1. two", "- **p**\n- **q** (such as `1.50`) (required)\n\n## Instructions\n\n1. {\"do\": 1}"} {
		if got := b.Skills[i].Instructions(""); !strings.HasSuffix(got, want) {
			t.Errorf("%s says %q", names[i], got)
		}
	}
}
