package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// serverEntry is how a client's settings describe a server.
type serverEntry struct {
	Type    string            `json:"type,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}

// clientSetup is what one client must be told.
type clientSetup struct {
	name, where string
	settings    any    // as data
	text        string // as it is pasted
}

func clientSetups(e serverEntry) []clientSetup {
	under := func(key string, entry any) any { return map[string]any{key: map[string]any{"leap": entry}} }
	inJSON := func(name, where, key string, entry serverEntry) clientSetup {
		return clientSetup{name, where, under(key, entry), spellJSON(under(key, entry), "  ")}
	}
	setups := []clientSetup{{"claude-code", "Claude Code: run", under("mcpServers", e),
		"claude mcp add-json --scope user leap " + shellWord(spellJSON(e, ""))}}
	untyped := e
	if untyped.Type = ""; e.URL == "" { // its file takes only commands
		setups = append(setups, inJSON("claude-desktop", "Claude Desktop: add to ~/Library/Application Support/Claude/claude_desktop_config.json", "mcpServers", untyped))
	}
	codex, toml := codexSetup(e)
	return append(setups,
		inJSON("cursor", "Cursor: add to ~/.cursor/mcp.json", "mcpServers", untyped),
		inJSON("vscode", "VS Code: add to the mcp.json that the command \"MCP: Open User Configuration\" opens", "servers", e),
		clientSetup{"codex", "Codex: add to ~/.codex/config.toml", under("mcp_servers", codex), toml},
		inJSON("generic", "Most other clients", "mcpServers", e))
}

// codexSetup gives Codex a longer time-out than its own minute, which an approval may outlast.
func codexSetup(e serverEntry) (entry map[string]any, toml string) {
	entry, toml = map[string]any{}, "[mcp_servers.leap]"
	add := func(key string, value any) {
		text := spellJSON(value, "") // JSON's strings, numbers and lists are TOML's too
		if pairs, ok := value.(map[string]string); ok {
			var fields []string
			for _, name := range slices.Sorted(maps.Keys(pairs)) {
				fields = append(fields, name+" = "+spellJSON(pairs[name], ""))
			}
			text = "{ " + strings.Join(fields, ", ") + " }"
		}
		entry[key], toml = value, toml+"\n"+key+" = "+text
	}
	if e.URL != "" {
		add("url", e.URL)
		add("http_headers", e.Headers)
	} else {
		add("command", e.Command)
		add("args", e.Args)
	}
	if len(e.Env) > 0 {
		add("env", e.Env)
	}
	add("tool_timeout_sec", 600)
	return entry, toml
}

func spellJSON(v any, indent string) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	_ = enc.Encode(v) // it is plain data
	return strings.TrimSpace(b.String())
}

func (c *cli) serveConfigCommand() *cobra.Command {
	var overHTTP bool
	var names []string
	for _, s := range clientSetups(serverEntry{}) {
		names = append(names, s.name)
	}
	cmd := c.offline("config ["+strings.Join(names, "|")+"]", "Print what an MCP client needs in order to use Leap", cobra.MaximumNArgs(1), func(args []string) error {
		name := strings.NewReplacer(" ", "-", "_", "-", "vs-code", "vscode", "vs code", "vscode").Replace(strings.ToLower(strings.Join(args, "")))
		switch {
		case len(args) > 0 && !slices.Contains(names, name):
			return usage("unknown client %q; use one of %s", args[0], strings.Join(names, ", "))
		case name == "claude-desktop" && overHTTP:
			return usage("Claude Desktop's settings take only a command; leave out --http")
		}
		entry, err := c.stdioEntry()
		if overHTTP {
			entry, err = c.httpEntry()
		}
		if err != nil {
			return err
		}
		c.showSetups(clientSetups(entry), name)
		return nil
	})
	cmd.ValidArgsFunction = cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp)
	cmd.Flags().BoolVar(&overHTTP, "http", false, "for HTTP instead of stdio; this prints the token")
	return cmd
}

// showSetups prints every set-up, or the one with a name. That one stands alone on stdout, so that it can be piped.
func (c *cli) showSetups(setups []clientSetup, name string) {
	if name == "" && c.json {
		name = "generic"
	}
	for i, s := range setups {
		if name == "" {
			fmt.Fprintf(c.Stdout, "%s# %s\n%s\n", strings.Repeat("\n", min(i, 1)), s.where, s.text)
		} else if name == s.name {
			c.show(s.settings, func(w io.Writer) { c.note("%s", s.where); fmt.Fprintln(w, s.text) })
		}
	}
}

func (c *cli) stdioEntry() (serverEntry, error) {
	self, err := os.Executable()
	// A link on the PATH outlasts an upgrade that moves the file.
	if linked, missing := exec.LookPath("leap"); missing == nil && filepath.IsAbs(linked) && sameFile(linked, self) {
		self = linked
	}
	e := serverEntry{Type: "stdio", Command: self, Args: []string{"mcp", "serve"}, Env: map[string]string{}}
	if home, _ := os.UserHomeDir(); c.profile.Home != filepath.Join(home, ".leap") {
		e.Env["LEAP_HOME"] = c.profile.Home
	}
	if c.profile.Name != "default" {
		e.Env["LEAP_PROFILE"] = c.profile.Name
	}
	return e, err
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, missing := os.Stat(b)
	return err == nil && missing == nil && os.SameFile(first, second)
}

func (c *cli) httpEntry() (serverEntry, error) {
	if _, err := c.ensureRunning(); err != nil {
		return serverEntry{}, err
	}
	access, err := c.client.ServeAccess(c.ctx, false)
	if err == nil {
		c.note("This works while `leap mcp serve --http` runs, or always after `leap config set mcp.http true`.")
	}
	return serverEntry{Type: "http", URL: access.URL, Headers: map[string]string{"Authorization": "Bearer " + access.Token}}, err
}
