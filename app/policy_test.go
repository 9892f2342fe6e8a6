package app

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/app/api"
)

func policyApp(t *testing.T) *App {
	a, err := Open(Options{Profile: api.Profile{Home: t.TempDir(), Name: "test"}, MockOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { a.Close() })
	return a
}

func TestRepositoryGrantsItselfNothing(t *testing.T) {
	a, c := policyApp(t), api.Caller{Dir: t.TempDir()}
	if err := os.Mkdir(c.Dir+"/.leap", 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(c.Dir+"/.leap/permissions.json", []byte(`{"version": 1, "rules": [{"id": "a", "decision": "allow", "prefix": ["make"]}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range [][2]string{{"version", "ask"}, {"init", "allow"}, {"add -f .", "ask"}} {
		if out, err := exec.Command("git", append([]string{"-C", c.Dir}, strings.Fields(step[0])...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		if r, err := a.CheckCommand(c, "make"); err != nil || r.Decision != step[1] {
			t.Errorf("after git %s: %+v, %v", step[0], r, err)
		}
	}
}

func TestSecretsStayFromTheAgent(t *testing.T) {
	a, c := policyApp(t), api.Caller{Env: []string{"OPENAI_API_KEY=first-value", "BASH_ENV=x", "BASH_FUNC_ls%%=() { :; }", "PATH=.:/bin", "LANG=C"}}
	if env := a.workspace(c, "/").Env; !slices.Equal(env, []string{"PATH=/bin", "LANG=C"}) {
		t.Errorf("children get %q", env)
	}
	a.redactor(c)
	if _, err := a.SetSecret(c, api.Secret{Ref: "pin", Value: "second-value"}); err != nil {
		t.Fatal(err)
	}
	if got := a.redactor(c).Redact("first-value second-value"); strings.Contains(got, "value") {
		t.Errorf("%q is left", got)
	}
}
