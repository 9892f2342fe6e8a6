package cli

import "github.com/spf13/cobra"

func (c *cli) mcpCommand() *cobra.Command {
	return group("mcp", "Give the agent the tools of MCP servers")
}
