package server

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/leap-app/leap/app"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

func TestRequests(t *testing.T) {
	const set, secret = "POST secrets/set", `{"input": {"ref": "pin", "value": "1234"}}`
	for name, c := range map[string]struct {
		route, header, body string
		status              int
		says                string
		stores, quits       bool
	}{
		"no version":              {route: set, body: secret, status: 200, says: "secret://profile/pin", stores: true},
		"this version":            {route: set, header: api.VersionHeader + ": " + api.Version, body: secret, status: 200, stores: true},
		"another version":         {route: set, header: api.VersionHeader + ": 0.0.0", body: secret, status: 500, says: "leap daemon restart"},
		"another version's look":  {route: "GET status", header: api.VersionHeader + ": 0.0.0", status: 200, says: api.Version},
		"another version's quit":  {route: "POST quit", header: api.VersionHeader + ": 0.0.0", status: 200, quits: true},
		"an Origin":               {route: set, header: "Origin: https://page.example", body: secret, status: 400, says: "not for web pages"},
		"a null Origin":           {route: "POST quit", header: "Origin: null", status: 400, says: "not for web pages"},
		"a Referer":               {route: "GET status", header: "Referer: https://page.example/", status: 400, says: "not for web pages"},
		"a body at the limit":     {route: set, body: strings.Repeat(" ", maxRequest-len(secret)) + secret, status: 200, stores: true},
		"a body over the limit":   {route: set, body: strings.Repeat(" ", maxRequest-len(secret)+1) + secret, status: 400, says: "limit of 4 MiB"},
		"a body that is not JSON": {route: set, body: "ref=pin", status: 400, says: "the request must be"},
		"an unknown field":        {route: "POST run", body: `{"input": {"skill": "book", "colour": true}}`, status: 400, says: "colour"},
		"a path for a name":       {route: "POST skills/delete", body: `{"input": "../secrets"}`, status: 400, says: "cannot be a skill's name"},
		"an unknown skill":        {route: "POST run", body: `{"input": {"skill": "book"}}`, status: 404, says: "no such skill"},
		"the wrong method":        {route: "GET quit", status: 404, says: "no route"},
	} {
		t.Run(name, func(t *testing.T) {
			a, err := app.Open(app.Options{Profile: api.Profile{Home: t.TempDir(), Name: "test"}, MockOnly: true,
				OpenHost: func() (host.Host, error) { return nil, errors.New("no desktop") }})
			if err != nil {
				t.Fatal(err)
			}
			defer a.Close()
			method, path, _ := strings.Cut(c.route, " ")
			r, w, quit := httptest.NewRequest(method, "/v1/"+path, strings.NewReader(c.body)), httptest.NewRecorder(), false
			if key, value, ok := strings.Cut(c.header, ": "); ok {
				r.Header.Set(key, value)
			}
			guard(routes(a, func() { quit = true })).ServeHTTP(w, r)
			var failure api.Error
			if err := json.Unmarshal(w.Body.Bytes(), &failure); err != nil || w.Code != c.status || !strings.Contains(w.Body.String(), c.says) || (failure.Code == "") != (c.status == http.StatusOK) {
				t.Errorf("got %d %s", w.Code, w.Body)
			}
			if secrets, err := a.Secrets(); err != nil || (len(secrets) > 0) != c.stores || quit != c.quits {
				t.Errorf("secrets: %v, %v; quit: %t", secrets, err, quit)
			}
		})
	}
}
