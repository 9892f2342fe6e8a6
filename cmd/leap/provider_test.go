package main

import (
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/leap-app/leap/agent/llm/llmtest"
)

type providerKey struct{}

// setUpProvider gives a script a scripted provider, whose address is $PROVIDER.
func setUpProvider(env *testscript.Env) {
	server := llmtest.New()
	env.Defer(server.Close)
	env.Values[providerKey{}] = server
	env.Setenv("PROVIDER", server.URL)
}

// provider is the scripts' command for it:
//
//	provider add FILE|STEP...   adds to its script
//	provider await N            waits until it has had N requests
//	provider show [N]           prints how many it has had, and the key and body of the last or the Nth from the end
func provider(ts *testscript.TestScript, _ bool, args []string) {
	server := ts.Value(providerKey{}).(*llmtest.Server)
	n, _ := strconv.Atoi(args[len(args)-1])
	switch args[0] {
	case "add":
		for _, script := range args[1:] {
			if !strings.HasPrefix(script, "{") {
				script = ts.ReadFile(script)
			}
			steps, err := llmtest.Parse(script)
			ts.Check(err)
			server.Add(steps...)
		}
	case "await":
		eventually(ts, "a request", func() bool { return len(server.Requests()) >= n })
	case "show":
		all := server.Requests()
		text := strconv.Itoa(len(all)) + " requests\n"
		if len(all) > 0 {
			req := all[len(all)-max(n, 1)]
			text += "key " + req.Key + "\nmodel " + req.Model + "\n" + req.System + "\n"
			for _, tool := range req.Tools {
				text += "tool " + tool.Name + "\n"
			}
			for _, m := range req.Messages {
				text += string(m.Role) + ": " + m.Text + strings.Repeat(" [image]", len(m.Images)) + "\n"
			}
		}
		ts.Stdout().Write([]byte(text))
	}
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			ts.Fatalf("waited in vain for %s", what)
		}
	}
}
