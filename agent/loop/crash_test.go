package loop_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/loop"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/app/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// mortal is the real journal, in a process that is killed at one boundary: just before an entry, or just after it.
type mortal struct {
	*store.Conversation
	left int
}

func (m *mortal) pass() {
	if m.left--; m.left == 0 {
		syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	}
}

func (m *mortal) Append(e loop.Entry) error {
	m.pass()
	defer m.pass()
	return m.Conversation.Append(e)
}

// stubborn makes the calls that it has seen no result of. It tries an uncertain one again, once.
type stubborn struct{}

func (stubborn) Complete(_ context.Context, req llm.Request, _ func(llm.Delta)) (llm.Reply, error) {
	results, reply := map[string]string{}, llm.Reply{Message: llm.Message{Role: llm.Assistant}}
	for _, m := range req.Messages {
		if m.Role != llm.Assistant {
			results[m.CallID] += m.Text
		}
	}
	for _, round := range [][]string{{"read 1", "send 2"}, {"send 3", "send 4"}} {
		for _, id := range round {
			name, text, _ := strings.Cut(id, " ")
			if strings.Contains(results[id], "uncertain") {
				id += " again"
			}
			if results[id] == "" {
				reply.Calls = append(reply.Calls, llm.Call{ID: id, Name: name, Arguments: `{"text":"` + text + `"}`})
			}
		}
		if reply.Calls != nil {
			return reply, nil
		}
	}
	reply.Text = "asked " + results[""]
	return reply, nil
}

// work runs or resumes the one turn of a folder's conversation.
func work(dir string, dieAt int) loop.Result {
	db := must(store.Open(filepath.Join(dir, "leap.db")))
	defer db.Close()
	journal := &mortal{db.Conversation("c", "", dir), dieAt}
	c := must(loop.Open(journal, must(journal.Entries())))
	note := func(text string) {
		f := must(os.OpenFile(filepath.Join(dir, "effects"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		defer f.Close()
		fmt.Fprintln(f, text)
	}
	agent := loop.Agent{Model: stubborn{}, MaxRounds: 20, Emit: func(loop.Event) {}, Pipeline: tools.Pipeline{Redact: strings.Clone,
		Decide: func(policy.Need, []string) policy.Ruling { return policy.Ruling{Decision: policy.Allow} },
		Ask: func(context.Context, safety.Request, bool) (safety.Decision, error) {
			return safety.Decision{Answer: safety.Deny, By: safety.ByNoInput}, nil
		}}}
	for _, name := range []string{"read", "send"} {
		agent.Tools = append(agent.Tools, tools.New(name, "", func(_ context.Context, a struct {
			Text string `json:"text"`
		}) (tools.Action, error) {
			return tools.Action{Title: name + a.Text, Idempotent: name == "read", Do: func(context.Context, tools.Asker) (tools.Result, error) {
				if note(name + a.Text); a.Text == "3" && c.Queue(" and more", true) == nil {
					note("queued")
				}
				return tools.Result{Text: "ok"}, nil
			}}, nil
		}))
	}
	var in loop.Input
	if c.State().Goal == "" {
		in.Text = "this"
	}
	return agent.Run(context.Background(), c, in)
}

func TestKilledAtEachBoundary(t *testing.T) {
	if dir := os.Getenv("CRASH_DIR"); dir != "" {
		work(dir, must(strconv.Atoi(os.Getenv("CRASH_AT"))))
		return
	}
	boundaries, doubts := 0, 0
	for ; ; boundaries++ {
		dir := t.TempDir()
		child := exec.Command(os.Args[0], "-test.run=^TestKilledAtEachBoundary$")
		child.Env = append(os.Environ(), "CRASH_DIR="+dir, fmt.Sprint("CRASH_AT=", boundaries+1))
		out, err := child.CombinedOutput()
		if err == nil {
			break
		} else if child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
			t.Fatalf("%v: %s", err, out)
		}
		result := work(dir, 0)
		effects := string(must(os.ReadFile(filepath.Join(dir, "effects"))))
		fail := func(what string) {
			t.Errorf("killed at boundary %d, %s: the effects are %q, and the result is %s", boundaries+1, what, effects, must(json.Marshal(result)))
		}
		if result.Status != loop.Done || !strings.HasPrefix(result.Answer, "asked this") || !strings.Contains(effects, "read1") {
			fail("the turn was not finished")
		}
		if strings.Contains(effects, "queued") && result.Answer != "asked this and more" {
			fail("a follow-up was lost or heard twice")
		}
		for _, call := range []string{"send2", "send3", "send4"} {
			if n := strings.Count(effects, call); n > 1 || n == 0 && !slices.Contains(result.Uncertain, call) {
				fail(call + " was done twice, or lost without a word")
			}
		}
		doubts += len(result.Uncertain)
	}
	if boundaries < 30 || doubts < 6 {
		t.Errorf("only %d boundaries were tried, with %d doubts", boundaries, doubts)
	}
}
