package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestServedSkillsAreToolsAndPrompts(t *testing.T) {
	o := newOwner(t)
	g := o.serve("lister") // this starts the app
	o.holds(g.reply(1), `"name":"leap"`)
	o.teach("login", "taught-"+"word")
	g.await("notifications/tools/list_changed")
	o.write("予約", "skill.yaml", pressing("Book"))
	g.await("notifications/tools/list_changed")
	o.write("broken", "skill.yaml", "steps: [")
	o.write("greet", "SKILL.md", "---\nname: greet\ndescription: Greet someone\n---\nSay hello to $ARGUMENTS.")
	g.await("notifications/prompts/list_changed")

	tools := g.tools()
	o.holds(tools["login"], `"required":["name"]`, "!password", "!Ann", `"readOnlyHint":false,"destructiveHint":true,"idempotentHint":false`, "book a ticket")
	o.holds(fmt.Sprint(tools), "!broken", "!greet")
	var spelled string
	for name, tool := range tools {
		if strings.Contains(tool, `"title":"予約"`) {
			spelled = name
		}
	}
	o.holds(tools[spelled], `"properties":{}`, `"name":"_`)
	o.holds(g.reply(g.send("prompts/list", "{}")), `"name":"greet"`, "Greet someone", "!login")
	o.write("greet", "SKILL.md", "---\nname: greet\ndescription: Greet someone\n---\nWave at $ARGUMENTS.")
	o.holds(g.reply(g.send("prompts/get", `{"name":"greet","arguments":{"arguments":"Bo"}}`)), "Wave at Bo.")

	for arguments, want := range map[string]string{
		`{"name":"Bo"}`:                "leap config secret set secret://profile/skills/login/password",
		`{"name":"Bo","password":"x"}`: "takes no argument",
		`{"name":"Bo","yes":true}`:     "takes no argument",
		`{"name":{}}`:                  "name takes one",
		`{"name":null}`:                "needs a value for name",
		`null`:                         "needs a value for name",
		`[1]`:                          "must be a JSON object",
	} {
		o.holds(g.reply(g.call("login", arguments)), `"isError":true`, `"ok":false`, want, "!--param")
	}
	o.leap("config", "secret", "set", "skills/login/password", "stored-"+"word")
	id := g.call("login", `{"name":"Bo"}`)
	o.leap("approvals", "answer", o.approvals(1)[0].ID, "rest")
	o.holds(g.reply(id)+fmt.Sprint(g.seen), `"status":"verified"`, "Step 2 of 3", "!stored-word")

	o.leap("skills", "disable", "login")
	o.leap("skills", "disable", "greet")
	o.holds(g.reply(g.call("login", `{"name":"Bo"}`)), "not found")
	o.holds(g.reply(g.send("prompts/list", "{}")), "!greet")
	g.await("notifications/tools/list_changed")
	o.must(os.RemoveAll(filepath.Join(o.home, "profiles/default/skills/予約")))
	g.await("notifications/tools/list_changed")
	o.holds(fmt.Sprint(g.tools()), "!予約", "!login")
}

func TestServedResultsAreHonest(t *testing.T) {
	o := newOwner(t)
	o.teach("book")
	o.write("blind", "skill.yaml", "format: 1\nname: blind\nsteps:\n  - {do: key, in: {app: practice}, key: mod+j}\n")
	o.write("lost", "skill.yaml", pressing("Absent"))
	o.leap("config", "set", "replay.find_timeout", "300ms")
	g := o.serve("judge")
	for _, c := range []struct {
		tool, arguments, answer, status, verdict string
		ok                                       bool
	}{
		{"book", `{"name":"No"}`, "deny", "denied", "Not done", false},
		{"book", `{"name":"Zoë <&>"}`, "rest", "verified", "", true},
		{"blind", `{}`, "rest", "unverified", "Unverified", true},
		{"lost", `{}`, "rest", "halted", "Not done", false},
	} {
		id := g.call(c.tool, c.arguments)
		o.holds(g.await("leap approvals"), "notifications/progress")
		o.leap("approvals", "answer", o.approvals(1)[0].ID, c.answer)
		var reply struct {
			Result struct {
				Content           []struct{ Text string }
				StructuredContent map[string]any
				IsError           bool
			}
		}
		line := g.reply(id)
		o.must(json.Unmarshal([]byte(line), &reply))
		r, text, verdict := reply.Result, map[string]any{}, ""
		o.must(json.Unmarshal([]byte(r.Content[0].Text), &text))
		if len(r.Content) > 1 {
			verdict, _, _ = strings.Cut(r.Content[1].Text, ":")
		}
		if fmt.Sprint(text) != fmt.Sprint(r.StructuredContent) || text["status"] != c.status || text["ok"] != c.ok || r.IsError == c.ok || verdict != c.verdict {
			t.Errorf("want %+v, got %s", c, line)
		}
		if c.status == "verified" {
			o.holds(o.leap("mock", "show"), "Saved Zoë <&>")
		}
	}
}

func TestServedCallersCannotApprove(t *testing.T) {
	o := newOwner(t)
	o.teach("book")
	quiet := o.serve("quiet", "--no-input", "--yes")
	o.holds(quiet.reply(quiet.call("book", `{"name":"No1"}`)), `"status":"denied"`, `"isError":true`, "only the person", "!--yes")

	o.env = append(o.env, "LEAP_APPROVAL_NOTICE=1ms")
	g := o.serve("The agent\"\n\u202e"+strings.Repeat("x", 500), "--yes", "--json")
	id := g.call("book", `{"name":"No2"}`)
	asked := o.approvals(1)[0]
	if want := `The MCP client "The agent ` + strings.Repeat("x", 29) + `…"`; asked.By != want {
		t.Errorf("asked by %s, want %s", asked.By, want)
	}
	// More calls wait than mcp-go's own transport has workers.
	for range 8 {
		g.call("book", `{"name":"No3"}`)
		g.await("Waiting for another run")
	}
	o.holds(g.reply(g.call("book", `{}`)), "needs a value")
	for queued := id + 1; queued <= id+8; queued++ {
		fmt.Fprintf(g.in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`+"\n", queued)
	}
	g.reply(g.send("ping", "{}"))
	o.leap("approvals", "answer", asked.ID, "deny")
	o.holds(g.reply(id), `"status":"denied"`)

	for _, name := range []string{"R1", "R2", "R3"} {
		o.leap("run", "--skill", "book", "--param", "name="+name, "--yes")
	}
	o.leap("config", "set", "approval.notice", "1h")
	id = g.call("book", `{"name":"No4"}`)
	if asked = o.approvals(1)[0]; asked.Kind != "notice" || time.Until(asked.Expires) < 30*time.Minute {
		t.Errorf("the caller's environment set the notice: %+v", asked)
	}
	o.leap("approvals", "answer", asked.ID, "deny")
	o.holds(g.reply(id), `"status":"cancelled"`, `"isError":true`)
	o.holds(o.leap("mock", "show"), "Saved R3")
}

func TestServedSessionsEnd(t *testing.T) {
	o := newOwner(t)
	o.teach("book")
	asking := func() *guest {
		g := o.serve("leaver", "--json")
		g.call("book", `{"name":"Bo"}`)
		o.approvals(1)
		return g
	}
	for _, leave := range []func(*guest){
		func(g *guest) { g.cmd.Process.Kill() },
		func(g *guest) { g.in.Close(); g.out.Close() }, // all that is seen of a client's death
	} {
		leave(asking())
		o.approvals(0)
	}
	o.holds(o.leap("mock", "show"), "!Bo\n", "!Saved Bo")

	g := asking()
	fmt.Fprintln(g.in, "this is not JSON")
	g.in.Close()
	g.await(`"code":-32700`)
	o.leap("approvals", "answer", o.approvals(1)[0].ID, "rest")
	o.holds(g.reply(g.id), `"status":"verified"`)
	o.must(g.cmd.Wait())

	g = asking()
	o.leap("daemon", "stop")
	if g.cmd.Wait(); g.cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("with the app gone: %v", g.cmd.ProcessState)
	}
	o.holds(fmt.Sprint(g.cmd.Stderr), "the app went away")
}

func TestServedLeoTools(t *testing.T) {
	o := newOwner(t)
	o.write("leo_apply_edit", "skill.yaml", pressing("Book"))
	o.write("skill_leo_apply_edit", "skill.yaml", pressing("Book"))
	o.env = append(o.env, "LEAP_LEO_WRITE_MODE=enabled")
	g := o.serve("editor")
	tools := g.tools()
	o.holds(tools["leo_apply_edit"], "target_file", `"readOnlyHint":false`)
	o.holds(tools["ask_leo_result"], "job_id", `"readOnlyHint":true,"destructiveHint":false`)
	o.holds(tools["skill_leo_apply_edit"], `"title":"skill_leo_apply_edit"`)
	o.holds(tools["skill_skill_leo_apply_edit"], `"title":"leo_apply_edit"`)

	project := t.TempDir()
	file := filepath.Join(project, "notes.txt")
	o.must(os.WriteFile(filepath.Join(project, "go.mod"), nil, 0o600))
	o.must(os.WriteFile(file, []byte("one\n"), 0o600))
	for _, c := range [][2]string{{"disabled", "one\n"}, {"enabled", "two\n"}} {
		o.leap("config", "set", "leo.write_mode", c[0])
		reply := g.reply(g.call("leo_apply_edit", fmt.Sprintf(`{"target_file":%q,"find":"one","replace":"two"}`, file)))
		if got, _ := os.ReadFile(file); string(got) != c[1] || strings.Contains(reply, "isError") {
			t.Errorf("with writes %s the file holds %q: %s", c[0], got, reply)
		}
	}
}

func TestServedBraveIsAskedForInTheClientsName(t *testing.T) {
	o := newOwner(t)
	program := filepath.Join(t.TempDir(), "brave")
	o.must(os.WriteFile(program, []byte("#!/bin/sh\nexit 1\n"), 0o700))
	unused, err := net.Listen("tcp", "127.0.0.1:0")
	o.must(err)
	o.must(unused.Close())
	o.env = append(o.env, "LEAP_LEO_ANSWERER=brave", "LEAP_BRAVE_PATH="+program, fmt.Sprint("LEAP_BRAVE_PORT=", unused.Addr().(*net.TCPAddr).Port))
	arguments := fmt.Sprintf(`{"target_file":%q,"goal":"say hello"}`, filepath.Join(t.TempDir(), "hello.txt"))
	quiet := o.serve("quiet", "--no-input")
	o.holds(quiet.reply(quiet.call("leo_next_instruction", arguments)), "denied by --no-input")

	g := o.serve("planner")
	id := g.call("leo_next_instruction", arguments)
	o.holds(g.await("leap approvals"), "Start Brave")
	asked := o.approvals(1)[0]
	o.holds(asked.By, `The MCP client "planner"`)
	o.leap("approvals", "answer", asked.ID, "deny")
	o.holds(g.reply(id), "not allowed")
}
