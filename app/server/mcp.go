package server

import (
	"context"
	"net/http"

	"github.com/leap-app/leap/app"
	"github.com/leap-app/leap/app/api"
)

// mcpRoutes manage the MCP servers whose tools the agent has.
func mcpRoutes(mux *http.ServeMux, a *app.App) {
	mux.Handle("POST /v1/mcp/list", waiting(func(ctx context.Context, c api.Caller, _ none) ([]api.Server, error) { return a.Servers(ctx, c) }))
	mux.Handle("POST /v1/mcp/add", post(func(c api.Caller, s api.NewServer) (none, error) { return none{}, a.AddServer(c, s) }))
	mux.Handle("POST /v1/mcp/enable", tell(func(name string) error { return a.SetServerEnabled(name, true) }))
	mux.Handle("POST /v1/mcp/disable", tell(func(name string) error { return a.SetServerEnabled(name, false) }))
	mux.Handle("POST /v1/mcp/remove", tell(a.RemoveServer))
}
