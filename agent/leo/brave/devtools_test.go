//go:build linux

package brave

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/leap-app/leap/agent/leo/brave/bravetest"
)

func serve(t *testing.T, handler http.HandlerFunc) int {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port
}

// onlyOurTab reads all that is sent to the browser, from a port that claims that its socket is somewhere else.
func onlyOurTab(t *testing.T, debugging int) {
	var strayed atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { strayed.Store(true) })
	var mu sync.Mutex
	var toBrowser []string
	var created string
	pump := func(from, to *websocket.Conn, see func([]byte)) {
		defer to.CloseNow()
		for from.SetReadLimit(maxMessage); ; {
			kind, data, err := from.Read(context.Background())
			if err != nil {
				return
			}
			mu.Lock()
			see(data)
			mu.Unlock()
			_ = to.Write(context.Background(), kind, data)
		}
	}
	relay := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/json/") {
			body, _ := port(debugging).get(r.Context(), r.URL.Path)
			mu.Lock()
			toBrowser = append(toBrowser, r.URL.Path)
			mu.Unlock()
			io.WriteString(w, strings.ReplaceAll(string(body), fmt.Sprint(":", debugging), fmt.Sprint(":", elsewhere)))
			return
		}
		browser, _, err := websocket.Dial(r.Context(), port(debugging).address("ws", r.URL.Path), nil)
		if err != nil {
			return
		}
		driver, _ := websocket.Accept(w, r, nil)
		go pump(browser, driver, func(data []byte) {
			var answer struct{ Result struct{ TargetID string } }
			_ = json.Unmarshal(data, &answer)
			created += answer.Result.TargetID
		})
		pump(driver, browser, func(data []byte) {
			var call struct {
				SessionID, Method string
				Params            struct{ TargetID string }
			}
			if _ = json.Unmarshal(data, &call); call.SessionID == "" || call.Params.TargetID != "" {
				toBrowser = append(toBrowser, call.Method+call.Params.TargetID)
			}
		})
	})
	newRig(t, relay, &bravetest.Leo{Answer: say(patch)}).ask(Question{Text: "Hello", Whole: closed})
	mu.Lock()
	defer mu.Unlock()
	if want := []string{"/json/version", "Target.createTarget", "Target.attachToTarget" + created, "/json/close/" + created}; !slices.Equal(slices.Compact(toBrowser), want) {
		t.Errorf("the browser was sent %q, not %q", toBrowser, want)
	}
	if strayed.Load() {
		t.Error("the address that the browser reported was used")
	}
}

func TestAPortThatIsNoBrowserIsLeftAlone(t *testing.T) {
	var strayed atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { strayed.Store(true) })
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, port(elsewhere).address("http", r.URL.Path), http.StatusFound)
	})
	_, _, err := new(Driver).Ask(t.Context(), Browser{Port: other}, Question{Text: "Hello"})
	if wantError(t, err, "not a browser's debugging port", "brave.port"); strayed.Load() {
		t.Error("a redirect was followed")
	}
}
