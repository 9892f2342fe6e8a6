package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLeapFlowsVariables(t *testing.T) {
	files := Files{Profile: filepath.Join(t.TempDir(), "config.yaml")}
	if err := os.WriteFile(files.Profile, []byte("privacy: {sensitive_apps: [own], rules: ['bank::deny']}"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		env  string
		key  Key
		want string
	}{
		{"LEAPFLOW_COPILOT_ENABLED=0", Hints, "false"},
		{"LEAP_LLM_MODEL=ours LEAPFLOW_LLM_MODEL=theirs", ModelName, "ours"},
		{"LEAPFLOW_LLM_API_KEY=hush", ModelKey, "$LEAPFLOW_LLM_API_KEY"},
		{"LEAPFLOW_LLM_API_KEY=hush", ModelURL, LeapFlowURL},
		{"LEAPFLOW_LLM_API_KEY=hush", ModelName, LeapFlowModel},
		{"LEAPFLOW_LLM_API_KEY=hush LEAP_LLM_API_KEY=other", ModelURL, ""},
		{"LEAPFLOW_LLM_API_KEY=hush LEAPFLOW_LLM_BASE_URL=misspelled", ModelURL, ""},
		{"LEAPFLOW_PRIVACY_SENSITIVE_APPS=a,own", SensitiveApps, "[own a]"},
		{"LEAPFLOW_TEXT_CAPTURE_ENABLED=false", PrivacyRules, "[*::structural bank::deny]"},
		{"LEAPFLOW_LEARN_IDLE_TIMEOUT=never", IdleTimeout, "5m"},
		{"LEAPFLOW_MOCK_HOST=1", Backend, "mock"},
		{"LEAPFLOW_MOCK_HOST=0", Backend, "native"},
		{"LEAPFLOW_APPROVAL_BYPASS=1", AgentMode, "default"},
	} {
		cfg, err := files.Load(strings.Fields(c.env))
		if err != nil || fmt.Sprint(cfg[c.key].Value) != c.want {
			t.Errorf("with %s, %s is %v (%v)", c.env, c.key, cfg[c.key].Value, err)
		}
	}
}
