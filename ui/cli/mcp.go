package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

func (c *cli) mcpCommand() *cobra.Command {
	list := c.online("list", "Connect to each enabled server, and say how it is", cobra.NoArgs, func([]string) error {
		servers, err := c.client.Servers(c.ctx)
		if err == nil {
			c.show(servers, func(w io.Writer) { listServers(w, servers) })
		}
		return err
	})
	enable := c.online("enable NAME", "Give the agent a server's tools again", cobra.ExactArgs(1), func(args []string) error {
		return c.done(c.client.EnableServer(c.ctx, args[0]), "Enabled.")
	})
	disable := c.online("disable NAME", "Stop a server, and keep its entry", cobra.ExactArgs(1), func(args []string) error {
		return c.done(c.client.DisableServer(c.ctx, args[0]), "Disabled.")
	})
	remove := c.online("remove NAME", "Remove a server, and the secrets that were stored for it", cobra.ExactArgs(1), func(args []string) error {
		return c.done(c.client.RemoveServer(c.ctx, args[0]), "Removed.")
	})
	return group("mcp", "Give the agent the tools of MCP servers, and serve Leap's to other agents", c.addServerCommand(), list, enable, disable, remove,
		c.serveCommand(), c.serveConfigCommand(), c.serveTokenCommand())
}

func (c *cli) addServerCommand() *cobra.Command {
	var s api.NewServer
	var env, headers []string
	cmd := c.online("add NAME (URL | -- COMMAND [ARG…])", "Add a server", cobra.MinimumNArgs(1), func(args []string) (err error) {
		s.Name, s.Command = args[0], args[1:]
		if len(args) == 2 && s.URL == "" && strings.Contains(args[1], "://") {
			s.URL, s.Command = args[1], nil
		}
		if s.Env, err = namedValues(env, "=", "--env takes NAME=VALUE"); err != nil {
			return err
		} else if s.Headers, err = namedValues(headers, ":=", "--header takes 'Name: value'"); err != nil {
			return err
		}
		for name, value := range s.Headers {
			s.Headers[name] = strings.TrimSpace(value)
		}
		return c.done(c.client.AddServer(c.ctx, s), "Added. `leap mcp list` tries it.")
	})
	cmd.Example = `  leap mcp add files -- npx -y @modelcontextprotocol/server-filesystem ~/Documents
  leap mcp add crm https://crm.example.com/mcp --header 'Authorization: Bearer ${CRM_TOKEN}'`
	flags := cmd.Flags()
	flags.StringArrayVarP(&env, "env", "e", nil, "a variable for the command, as `NAME=VALUE`")
	flags.StringVar(&s.Cwd, "cwd", "", "the `folder` in which the command runs, instead of the conversation's")
	flags.StringVar(&s.URL, "url", "", "the `URL` of a streamable HTTP server")
	flags.StringArrayVarP(&headers, "header", "H", nil, "a header for the URL, as `'Name: value'`")
	flags.Float64Var(&s.Timeout, "timeout", 0, "the `seconds` that one call may take (default 300)")
	return cmd
}

// namedValues splits each pair at its first separator. Its error quotes none, since it may be a secret.
func namedValues(pairs []string, separators, help string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		i := strings.IndexAny(pair, separators)
		if i <= 0 {
			return nil, usage("%s", help)
		}
		values[pair[:i]] = pair[i+1:]
	}
	return values, nil
}

func listServers(w io.Writer, servers []api.Server) {
	if len(servers) == 0 {
		fmt.Fprintln(w, "There are no MCP servers. `leap mcp add` adds one.")
		return
	}
	rows := [][]string{{"NAME", "TRANSPORT", "STATE", "TOOLS"}}
	for _, s := range servers {
		rows = append(rows, []string{s.Name, s.Transport, s.State, fmt.Sprint(len(s.Tools))})
	}
	table(w, rows)
	for _, s := range servers {
		if s.Error != "" {
			fmt.Fprintf(w, "\n%s\n", printable(s.Name+": "+s.Error))
		}
	}
}
