package mcpserver

import (
	"context"
	"encoding/json"
	"math"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// keepAlive is how often a call's progress is repeated, since clients give up on a silent one.
const keepAlive = 5 * time.Second

// Call is a call of a Tool that is under way.
type Call struct {
	Arguments json.RawMessage // {} if none were given
	// Client is the name that the client gave itself, if any. Nothing vouches for it.
	Client string

	ctx   context.Context
	token mcp.ProgressToken // nil if the client wants no progress

	mu      sync.Mutex
	sent    float64 // the last progress, or -1
	total   int
	message string
}

// begin starts a Call. Nothing is sent for it once end has returned.
func begin(ctx context.Context, req mcp.CallToolRequest) (c *Call, end func()) {
	c = &Call{Arguments: req.Params.RawArguments, ctx: ctx, sent: -1, message: "Working"}
	if len(c.Arguments) == 0 || string(c.Arguments) == "null" {
		c.Arguments = json.RawMessage("{}")
	}
	if info := server.RequestProtocolInfoFromContext(ctx); info != nil && info.ClientInfo != nil {
		c.Client = info.ClientInfo.Name
	} else if session, ok := server.ClientSessionFromContext(ctx).(server.SessionWithClientInfo); ok {
		c.Client = session.GetClientInfo().Name
	}
	if req.Params.Meta != nil {
		c.token = req.Params.Meta.ProgressToken
	}
	ended := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for beat := time.Tick(keepAlive); ; {
			select {
			case <-ended:
				return
			case <-beat:
				c.mu.Lock()
				c.send(0)
				c.mu.Unlock()
			}
		}
	})
	return c, func() { close(ended); beating.Wait() }
}

// Progress says what the call is doing, with done of total parts behind it. A total of 0 is unknown. It does not block.
func (c *Call) Progress(done, total int, message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total, c.message = total, message
	c.send(float64(done))
	_ = server.ServerFromContext(c.ctx).SendLogMessageToClient(c.ctx, mcp.NewLoggingMessageNotification(mcp.LoggingLevelInfo, "leap", message)) // as in send
}

// send notifies the client. The protocol wants each figure higher than the last, so one that is not goes up by a thousandth.
func (c *Call) send(done float64) {
	if c.token == nil || c.ctx.Err() != nil {
		return
	}
	c.sent = max(done, math.Round(c.sent*1000+1)/1000)
	params := map[string]any{"progressToken": c.token, "progress": c.sent, "message": c.message}
	if c.total > 0 && c.sent <= float64(c.total) {
		params["total"] = c.total
	}
	_ = server.ServerFromContext(c.ctx).SendNotificationToClient(c.ctx, string(mcp.MethodNotificationProgress), params) // a client that is not reading misses it
}
