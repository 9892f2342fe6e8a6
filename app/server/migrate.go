package server

import (
	"net/http"

	"github.com/leap-app/leap/app"
	"github.com/leap-app/leap/app/api"
)

// migrateRoutes are for people who come from another tool.
func migrateRoutes(mux *http.ServeMux, a *app.App) {
	mux.Handle("POST /v1/migrate", post(a.Migrate))
	mux.Handle("POST /v1/config/sources", post(func(c api.Caller, _ none) ([]api.SettingSource, error) { return a.SettingSources(c), nil }))
}
