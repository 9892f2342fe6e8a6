package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// files writes the user's and the profile's file, each unless it is empty.
func files(t *testing.T, user, profile string) Files {
	dir := t.TempDir()
	f := Files{filepath.Join(dir, "user.yaml"), filepath.Join(dir, "profile.yaml")}
	for path, text := range map[string]string{f.User: user, f.Profile: profile} {
		if text == "" {
			continue
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return f
}

func TestEveryDefaultIsValid(t *testing.T) {
	for _, s := range Catalogue() {
		if _, err := s.Parse(s.Default); err != nil {
			t.Error(err)
		}
	}
}

func TestTheLastLayerWins(t *testing.T) {
	for _, c := range []struct {
		user, profile, env string
		want               time.Duration
		source             string
	}{
		{"", "", "", 5 * time.Second, FromDefault},
		{"replay: {find_timeout: 1m}", "replay:\n  find_timeout:\n", "", time.Minute, FromUser},
		{"replay: {find_timeout: 1m}", "replay.find_timeout: 1.5", "", 1500 * time.Millisecond, FromProfile},
		{"replay: {find_timeout: 1m}", "replay.find_timeout: 2s", "3s", 3 * time.Second, FromEnvironment},
	} {
		cfg, err := files(t, c.user, c.profile).Load([]string{"LEAP_REPLAY_FIND_TIMEOUT=" + c.env})
		if err != nil || cfg.Duration(FindTimeout) != c.want || cfg[FindTimeout].Source != c.source {
			t.Errorf("%+v: got %v, %v", c, cfg[FindTimeout], err)
		}
	}
	if _, err := files(t, "", "").Load([]string{"LEAP_REPLAY_FIND_TIMEOUT=soon"}); err == nil || !strings.Contains(err.Error(), "$LEAP_REPLAY_FIND_TIMEOUT") {
		t.Errorf("a bad variable: %v", err)
	}
}

func TestSpellingsReadAlike(t *testing.T) {
	const plain = "privacy:\n  sensitive_apps:\n    - signal\n    - slack\n"
	for _, text := range []string{
		plain, "\uFEFF" + plain, strings.ReplaceAll(plain, "\n", "\r\n"), "---\nversion: 1\n" + plain + "...\n", plain + "---\n",
		"\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00",
		"privacy.sensitive_apps: signal, slack,", `{"privacy": {"sensitive_apps": ["signal", "slack"]}}`,
		"privacy:\n  rules: &apps [signal, slack]\n  sensitive_apps: *apps\n",
	} {
		f := files(t, "", text)
		for _, when := range []string{"as written", "after Set"} {
			if cfg, err := f.Load(nil); err != nil || !slices.Equal(cfg.List(SensitiveApps), []string{"signal", "slack"}) {
				t.Errorf("%q %s: got %v, %v", text, when, cfg[SensitiveApps], err)
			}
			if _, err := Set(f.Profile, HideSecureKeys, true); err != nil {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"privacy:\n  rule: [slack]":                         `line 2: unknown key "privacy.rule"; did you mean privacy.rules`,
		"privacy: [slack]":                                  `unknown key "privacy"`,
		"privacy.rules: slack:x:denny":                      "unknown level",
		"privacy.rules:\n  - slack: deny":                   "takes a list",
		"privacy.hide_password_keys: maybe":                 "true or false",
		"replay.find_timeout: 0":                            "above zero",
		"learn.watch_folders: Downloads":                    "full path",
		"llm.api_key: hunter2":                              "secret:// reference",
		"privacy: {rules: a}\nprivacy: {rules: b}":          "line 2: privacy stands twice",
		"privacy.rules: signal\nprivacy: {rules: slack}":    "line 2: privacy.rules stands twice",
		"host.backend: mock\n---\nprivacy: {rules: signal}": "second document",
	} {
		f := files(t, text, "")
		if _, err := f.Load(nil); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), f.User) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Lookup("nothing"); !errors.Is(err, ErrInvalid) {
		t.Errorf("got %v", err)
	}
}

func TestWhatCannotBeReadIsLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		"privacy:\n\trules: x": "a tab in place of spaces", "- a list": "`key: value` lines", "version: 2\nfuture: true": "update Leap", "#" + strings.Repeat("x", maxFile): "1 MiB",
		"llm.model: a\n---\nllm.model: b": "second document",
	} {
		f := files(t, "", text)
		_, loadErr := f.Load(nil)
		_, setErr := Set(f.Profile, Backend, "mock")
		if now, _ := os.ReadFile(f.Profile); !strings.Contains(fmt.Sprint(loadErr), want) || !strings.Contains(fmt.Sprint(setErr), want) || string(now) != text {
			t.Errorf("%.30q: Load: %v; Set: %v; the file is now %.30q", text, loadErr, setErr, now)
		}
	}
}

func TestSet(t *testing.T) {
	for _, c := range []struct {
		before string
		key    Key
		value  any
		after  string
	}{
		{"", Backend, "mock", "host:\n  backend: mock\n"},
		{"# mine\n", Backend, "mock", "# mine\n\nhost:\n  backend: mock\n"},
		{"\uFEFF# mine\r\n# too\r\n", Backend, "mock", "# mine\n# too\n\nhost:\n  backend: mock\n"},
		{"# top\nllm:\n  # above\n  model: a # beside\n# end\n", ModelName, "null", "# top\nllm:\n  # above\n  model: \"null\" # beside\n# end\n"},
		{"llm.model: a\n", ModelName, "b", "llm.model: b\n"},
		{"privacy:\n", SensitiveApps, []string{"a,b"}, "privacy:\n  sensitive_apps:\n    - a,b\n"},
		{"llm:\n  model: a\nhost:\n  bakend: x\n", "host.bakend", nil, "llm:\n  model: a\n"},
	} {
		f := files(t, "", c.before)
		_, err := Set(f.Profile, c.key, c.value)
		cfg, loadErr := f.Load(nil)
		if got, _ := os.ReadFile(f.Profile); err != nil || loadErr != nil || string(got) != c.after || fmt.Sprint(cfg[c.key].Value) != fmt.Sprint(c.value) {
			t.Errorf("%q became %q, want %q: %v, %v", c.before, got, c.after, err, loadErr)
		}
	}
}
