package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
)

// greeted returns the status with which an address answers initialize, or 0 if nothing listens.
func greeted(address, token string) int {
	req, _ := http.NewRequest(http.MethodPost, address, strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`))
	req.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		return 0
	}
	resp.Body.Close()
	return resp.StatusCode
}

func TestServedOverHTTP(t *testing.T) {
	o := newOwner(t)
	cmd, address := o.serveHTTP()
	answers := func(token string, status int) {
		t.Helper()
		o.until(fmt.Sprint("the answer is ", status), func() bool { return greeted(address, token) == status })
	}
	old := o.leap("mcp", "token")
	answers(old, 200)
	answers("", 401)
	token := o.leap("mcp", "token", "--new")
	if greeted(address, old) != 401 || greeted(address, token) != 200 {
		t.Error("the token was not replaced at once")
	}
	u, _ := url.Parse(address)
	second := o.command("mcp", "serve", "--http", "--port", u.Port())
	if second.Run(); second.ProcessState.ExitCode() != 1 {
		t.Errorf("on a taken port: %v", second.ProcessState)
	}
	o.holds(fmt.Sprint(second.Stderr), "port "+u.Port()+" is already in use")

	// The setting waits for the port, and takes it once the command has ended.
	o.leap("config", "set", "mcp.port", u.Port())
	o.leap("config", "set", "mcp.http", "true")
	troubled := func() bool { return strings.Contains(o.leap("status", "--json"), "MCP is not served") }
	o.until("the status tells of it", troubled)
	o.must(cmd.Process.Signal(os.Interrupt))
	o.must(cmd.Wait())
	o.until("the app serves", func() bool { return !troubled() })
	answers(token, 200)
	o.leap("daemon", "restart")
	answers(token, 200)
	o.holds(o.leap("mcp", "config", "codex", "--http"), `url = "`+address+`"`, `http_headers = { Authorization = "Bearer `+token+`" }`)
	o.leap("config", "set", "mcp.http", "false")
	o.until("the port is free", func() bool {
		l, err := net.Listen("tcp", u.Host)
		return err == nil && l.Close() == nil
	})
	if out, err := exec.Command("grep", "-rl", token, o.home).Output(); err == nil {
		t.Errorf("the token is in the clear in %s", out)
	}

	cmd, _ = o.serveHTTP()
	o.leap("daemon", "stop")
	if cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("with the app gone: %v", cmd.ProcessState)
	}
}

func TestServedSetUpWorksAsPrinted(t *testing.T) {
	o := newOwner(t)
	o.env = append(o.env, "LEAP_PROFILE=work")
	o.holds(o.leap("mcp", "config"), "claude mcp add-json --scope user leap '", `it'\''s home`, "claude_desktop_config.json", "~/.cursor/mcp.json", `"servers"`,
		"[mcp_servers.leap]", `args = ["mcp","serve"]`, `env = { LEAP_HOME = "`+o.home+`", LEAP_PROFILE = "work" }`)
	o.holds(o.leap("status"), "not running")
	for client, key := range map[string]string{"claude-code": "mcpServers", "Claude Desktop": "mcpServers", "cursor": "mcpServers", "vscode": "servers", "codex": "mcp_servers"} {
		var settings map[string]map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
		o.must(json.Unmarshal([]byte(o.leap("mcp", "config", client, "--json")), &settings))
		entry := settings[key]["leap"]
		if !filepath.IsAbs(entry.Command) || entry.Env["LEAP_HOME"] != o.home || entry.Env["LEAP_PROFILE"] != "work" {
			t.Fatalf("%s: %+v", client, settings)
		}
		cmd := exec.Command(entry.Command, entry.Args...)
		cmd.Env, cmd.Stdin = o.env, strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)
		out, err := cmd.Output()
		o.must(err)
		o.holds(string(out), `"id":1,"result":{}`)
	}
	o.holds(o.leap("mcp", "config", "--http", "--json"), `"type":"http","url":"http://127.0.0.1:9223/mcp"`, "Bearer "+o.leap("mcp", "token"), "!command")

	plain := o.command("mcp", "config", "generic")
	plain.Env = append(plain.Env, "LEAP_HOME=", "LEAP_PROFILE=")
	out, err := plain.Output()
	o.must(err)
	o.holds(string(out), `"command"`, `!"env"`)
	for _, args := range [][]string{{"config", "emacs"}, {"config", "claude-desktop", "--http"}, {"serve", "--port", "1"}, {"serve", "--http", "--port", "70000"}} {
		cmd := o.command(append([]string{"mcp"}, args...)...)
		if cmd.Run(); cmd.ProcessState.ExitCode() != 2 {
			t.Errorf("%s: %v, want an error of usage", args, cmd.ProcessState)
		}
	}
}

// The suite calls tools and prompts by fixed names, so skills are taught under those. docs/serving.md lists the scenarios that are left out.
func TestServedConformance(t *testing.T) {
	o := newOwner(t)
	o.leap("config", "set", "replay.find_timeout", "1s")
	for _, name := range []string{"test_simple_text", "test_tool_with_progress", "test_tool_with_logging"} {
		o.write(name, "skill.yaml", "format: 1\nname: press\nsteps:\n"+
			"  - {do: fill, in: {app: practice}, target: {role: text field, label: Name}, value: "+name+"}\n"+
			"  - {do: press, in: {app: practice}, target: {role: button, label: Book}, expect: [{sign: shows, text: Saved "+name+"}]}\n")
	}
	o.write("test_error_handling", "skill.yaml", pressing("Absent"))
	o.write("test_simple_prompt", "SKILL.md", "---\nname: greet\ndescription: Greet someone\n---\nSay hello.")
	_, address := o.serveHTTP()

	// The suite cannot send a token. Its Host and Origin go through as they are.
	token := o.leap("mcp", "token")
	target, _ := url.Parse(address)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Transport: &http.Transport{}, Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL = target
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	defer proxy.Close()
	go func() { // the person; a run that is not approved shows below
		for ; t.Context().Err() == nil; time.Sleep(20 * time.Millisecond) {
			if waiting, _ := o.api().Approvals(t.Context()); len(waiting) > 0 {
				_ = o.api().Answer(t.Context(), waiting[0].ID, api.Answer{Answer: "allow"})
			}
		}
	}()

	suite, err := filepath.Abs("../../.cache/mcp-clients/node_modules/@modelcontextprotocol/conformance/dist/index.js")
	o.must(err)
	cmd := exec.Command("node", suite, "server", "--url", proxy.URL+"/mcp")
	cmd.Dir = t.TempDir()
	out, err := cmd.CombinedOutput() // it fails for the scenarios that do not apply
	_, summary, found := strings.Cut(string(out), "=== SUMMARY ===")
	if !found {
		t.Fatalf("%v; run `make setup`: %.2000s", err, out)
	}
	for _, scenario := range []string{"server-initialize", "ping", "logging-set-level", "tools-list", "tools-call-simple-text", "tools-call-error",
		"tools-call-with-progress", "tools-call-with-logging", "prompts-list", "prompts-get-simple", "server-sse-multiple-streams", "dns-rebinding-protection"} {
		o.holds(summary, "✓ "+scenario+":", "!✓ "+scenario+": 0 passed")
	}
	o.holds(o.leap("skills", "audit", "test_tool_with_progress"), "verified")
}
