package server

import (
	"net/http"

	"github.com/leap-app/leap/app"
)

// mcpRoutes manage the MCP servers whose tools the agent has.
func mcpRoutes(*http.ServeMux, *app.App) {}
