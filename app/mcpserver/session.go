package mcpserver

import (
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// session is what mcp-go remembers of the client at the other end of a stream of lines.
type session struct {
	notifications chan mcp.JSONRPCNotification
	subscription  any // the id of the last subscriptions/listen; only the writer uses it

	mu           sync.Mutex // guards the rest
	initialized  bool
	info         mcp.Implementation
	capabilities mcp.ClientCapabilities
	level        mcp.LoggingLevel
	filter       *mcp.SubscriptionFilter // nil if the client gets every notice
}

func newSession() *session {
	return &session{notifications: make(chan mcp.JSONRPCNotification, 4*maxCalls), level: mcp.LoggingLevelError}
}

func get[T any](s *session, field *T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *field
}

func set[T any](s *session, field *T, value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*field = value
}

func (s *session) SessionID() string                                   { return "stdio" }
func (s *session) NotificationChannel() chan<- mcp.JSONRPCNotification { return s.notifications }
func (s *session) Initialize()                                         { set(s, &s.initialized, true) }
func (s *session) Initialized() bool                                   { return get(s, &s.initialized) }
func (s *session) SetClientInfo(info mcp.Implementation)               { set(s, &s.info, info) }
func (s *session) GetClientInfo() mcp.Implementation                   { return get(s, &s.info) }
func (s *session) SetClientCapabilities(c mcp.ClientCapabilities)      { set(s, &s.capabilities, c) }
func (s *session) GetClientCapabilities() mcp.ClientCapabilities       { return get(s, &s.capabilities) }
func (s *session) SetLogLevel(level mcp.LoggingLevel)                  { set(s, &s.level, level) }
func (s *session) GetLogLevel() mcp.LoggingLevel                       { return get(s, &s.level) }
func (s *session) SetSubscriptionFilter(f mcp.SubscriptionFilter)      { set(s, &s.filter, &f) }

func (s *session) SubscriptionFilter() (mcp.SubscriptionFilter, bool) {
	if f := get(s, &s.filter); f != nil {
		return *f, true
	}
	return mcp.SubscriptionFilter{}, false
}

// tagged has a notice of a changed list name the subscription that asked for it, as protocol 2026-07-28 requires.
func (s *session) tagged(n mcp.JSONRPCNotification) mcp.JSONRPCNotification {
	switch n.Method {
	case mcp.MethodNotificationSubscriptionsAcknowledged:
		s.subscription = n.Params.Meta[mcp.MetaKeySubscriptionID]
	case mcp.MethodNotificationToolsListChanged, mcp.MethodNotificationPromptsListChanged:
		if s.subscription != nil {
			n.Params.Meta = map[string]any{mcp.MetaKeySubscriptionID: s.subscription}
		}
	}
	return n
}
