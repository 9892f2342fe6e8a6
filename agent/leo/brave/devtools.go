package brave

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	maxMessage = 64 << 20 // from the browser
	callLimit  = 30 * time.Second
)

var (
	errTabClosed     = errors.New("the tab that Leap opened was closed before the answer came; leave it open, and ask again")
	errTabCrashed    = errors.New("the tab that Leap opened crashed; ask again")
	errBrowserClosed = errors.New("the browser closed before the answer came; ask again")
)

// refusal is the failure of one call. The tab is still there.
type refusal struct{ method, reason string }

func (r refusal) Error() string {
	return fmt.Sprintf("the browser failed at %s: %s", r.method, r.reason)
}

// port is a debugging port on loopback.
type port int

func (p port) address(scheme, path string) string {
	return (&url.URL{Scheme: scheme, Host: fmt.Sprintf("127.0.0.1:%d", p), Path: path}).String()
}

// direct uses no proxy and follows no redirect.
func direct() *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: callLimit,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (p port) get(ctx context.Context, path string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.address("http", path), nil)
	if err != nil {
		return nil, err
	}
	resp, err := direct().Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(io.LimitReader(resp.Body, 1<<16))
}

// socket returns the address of the browser's socket. Only the path is taken from what the browser reports.
func (p port) socket(ctx context.Context) (string, error) {
	body, err := p.get(ctx, "/json/version")
	if err != nil {
		return "", fmt.Errorf("no browser answers on port %d: %w", p, err)
	}
	var version struct{ WebSocketDebuggerURL string }
	if json.Unmarshal(body, &version) == nil {
		if u, err := url.Parse(version.WebSocketDebuggerURL); err == nil && strings.HasPrefix(u.Path, "/devtools/browser") {
			return p.address("ws", u.Path), nil
		}
	}
	return "", fmt.Errorf("what listens on port %d is not a browser's debugging port; choose another with `leap config set brave.port`", p)
}

// message is an answer or an event of the DevTools protocol.
type message struct {
	ID        int
	SessionID string
	Method    string
	Params    struct {
		SessionID  string
		TargetInfo struct{ TargetID string }
	}
	Result json.RawMessage
	Error  *struct{ Message string }
}

// pending is a call that has not been answered.
type pending struct {
	session string
	answer  chan message // holds one
}

// tab is a connection to a browser, and the one tab that was opened through it.
type tab struct {
	port   port
	socket *websocket.Conn
	target string
	// alive ends, with a cause, when the tab or the browser has gone.
	alive context.Context
	lose  context.CancelCauseFunc

	mu      sync.Mutex // guards the rest
	session string     // set once, by openTab
	calls   int
	waiting map[int]pending
	frames  map[string]string // the sessions of the tab's frames in other processes, by frame id
}

// openTab opens a blank tab in the background. The caller closes it.
func openTab(ctx context.Context, p port) (_ *tab, err error) {
	address, err := p.socket(ctx)
	if err != nil {
		return nil, err
	}
	socket, _, err := websocket.Dial(ctx, address, &websocket.DialOptions{HTTPClient: direct()})
	if err != nil {
		return nil, fmt.Errorf("connecting to the browser on port %d: %w", p, err)
	}
	socket.SetReadLimit(maxMessage)
	t := &tab{port: p, socket: socket, waiting: map[int]pending{}, frames: map[string]string{}}
	t.alive, t.lose = context.WithCancelCause(context.Background())
	go t.listen()
	defer func() {
		if err != nil {
			t.close()
		}
	}()
	var got struct{ TargetID, SessionID string }
	// A cancellation waits for this call: without the tab's id, nobody could close it.
	if err := t.call(context.WithoutCancel(ctx), "", "Target.createTarget", params{"url": "about:blank", "background": true}, &got); err != nil {
		return nil, err
	}
	t.target = got.TargetID
	if err := t.call(ctx, "", "Target.attachToTarget", params{"targetId": t.target, "flatten": true}, &got); err != nil {
		return nil, err
	}
	t.mu.Lock()
	t.session = got.SessionID
	t.mu.Unlock()
	// On the tab's session this reaches the tab's own frames and nothing else.
	attach := params{"autoAttach": true, "waitForDebuggerOnStart": false, "flatten": true, "filter": []params{{"type": "iframe"}}}
	if err := t.call(ctx, t.session, "Target.setAutoAttach", attach, nil); err != nil {
		return nil, err
	}
	// A tab in the background would otherwise neither draw nor take text.
	return t, t.call(ctx, t.session, "Emulation.setFocusEmulationEnabled", params{"enabled": true}, nil)
}

// close closes the tab over HTTP, which works even if the socket has failed.
func (t *tab) close() {
	if t.target != "" {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		_, _ = t.port.get(ctx, "/json/close/"+t.target) // it may have gone already
	}
	_ = t.socket.CloseNow()
}

func (t *tab) listen() {
	for {
		_, data, err := t.socket.Read(context.Background())
		if errors.Is(err, websocket.ErrMessageTooBig) {
			t.lose(fmt.Errorf("the page is larger than %d MiB; start a new conversation", maxMessage>>20))
		}
		if err != nil {
			t.lose(errBrowserClosed)
			return
		}
		var m message
		if json.Unmarshal(data, &m) == nil {
			t.receive(m)
		}
	}
}

func (t *tab) receive(m message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.waiting[m.ID].answer != nil:
		t.waiting[m.ID].answer <- m
		delete(t.waiting, m.ID)
	case t.session == "":
	case m.Method == "Target.attachedToTarget" && m.SessionID == t.session:
		t.frames[m.Params.TargetInfo.TargetID] = m.Params.SessionID
	case m.Method == "Target.detachedFromTarget" && m.Params.SessionID == t.session:
		t.lose(errTabClosed)
	case m.Method == "Target.detachedFromTarget": // a frame was replaced, and will not answer
		for id, call := range t.waiting {
			if call.session == m.Params.SessionID {
				call.answer <- message{Error: &struct{ Message string }{"the frame has gone"}}
				delete(t.waiting, id)
			}
		}
	case m.Method == "Inspector.targetCrashed" && m.SessionID == t.session:
		t.lose(errTabCrashed)
	}
}

type params map[string]any

// call sends a command to a session, or to the browser if that is empty. result may be nil.
func (t *tab) call(ctx context.Context, session, method string, with params, result any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	answer := make(chan message, 1)
	t.mu.Lock()
	t.calls++
	id := t.calls
	t.waiting[id] = pending{session, answer}
	t.mu.Unlock()
	command := params{"id": id, "method": method, "params": with}
	if session != "" {
		command["sessionId"] = session
	}
	data, err := json.Marshal(command)
	if err != nil {
		return err
	}
	limit, cancel := context.WithTimeout(t.alive, callLimit)
	defer cancel()
	if err := t.socket.Write(limit, websocket.MessageText, data); err != nil {
		t.lose(errBrowserClosed)
	}
	select {
	case m := <-answer:
		if m.Error != nil {
			return refusal{method, m.Error.Message}
		} else if result == nil {
			return nil
		}
		return json.Unmarshal(m.Result, result)
	case <-ctx.Done():
		return ctx.Err()
	case <-limit.Done():
		if t.alive.Err() != nil {
			return context.Cause(t.alive)
		}
		return refusal{method, fmt.Sprintf("no answer in %v", callLimit)}
	}
}
