// Package leo gives another agent the tools of Leo MCP. That agent names files and never reads
// them: they are put before a model here, and of a write only a summary goes back.
package leo

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/safety/secret"
)

// Caller is the folder and the environment of whoever calls a tool.
type Caller struct {
	Dir string
	Env []string
}

// Setup is what holds for a caller at one moment.
type Setup struct {
	Dir    string // where relative paths begin
	Mode   write.Mode
	Bounds write.Bounds
	// Protected reports whether a file holds credentials or is Leap's own.
	Protected func(path string) bool
	Redactor  *secret.Redactor
	// Answerer is called only by the tools that need one.
	Answerer func() (Answerer, error)
	// Search returns an answer from the web, and the addresses of its sources. If it is nil, the model is asked instead.
	Search func(ctx context.Context, query string, deep bool) (string, []string, error)
	// Keep returns as much of the caller as may be stored, and names the variables which that lacks and the Answerer needs.
	Keep func() (kept Caller, keys []string)
}

// Answerer is a model or, if Model is nil, a chat page.
type Answerer struct {
	Model  llm.Model
	Window int // in tokens
	// Page sends a message in one of the page's conversations, or a new one, and returns the reply and the conversation's id.
	// whole, which may be nil, tells it whether a reply has come to its end.
	Page func(ctx context.Context, conversation, message string, whole func(reply string) bool) (reply, id string, err error)
}

// Turn is one request and its answer, without their secrets.
type Turn struct {
	Conversation string // empty for a search
	At           time.Time
	Skill        string
	Preview      string
	// Asked and Answered are empty if nothing came of the request.
	Asked, Answered string
	// Page is the id of the page's conversation, if a page has seen this turn.
	Page string
}

// Store keeps conversations, jobs and the audit trail. What it is given is on disk when it returns.
type Store interface {
	// SaveLeo adds or replaces a job and adds a turn, both or neither. Either may be nil.
	SaveLeo(*Job, *Turn) error
	// LeoJob finds a job by its id, or the latest of the conversation with that id. It returns nil if there is none.
	LeoJob(id string) (*Job, error)
	// UnfinishedLeoJobs and LeoTurns list the oldest first.
	UnfinishedLeoJobs() ([]Job, error)
	LeoTurns(conversation string) ([]Turn, error)
	// LeoHistory lists the newest first, without Asked and Answered.
	LeoHistory(limit int) ([]Turn, error)
	// PruneLeo erases the jobs and the conversations that have been idle since a time.
	PruneLeo(before time.Time) error
	// AuditLeo records a write, or gives the one with that id a new result.
	AuditLeo(id, text, result string) error
}

// result is what a tool returns.
type result map[string]any

func spell(v any) string {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // results are plain data
	return strings.TrimSuffix(out.String(), "\n")
}

func random(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}

func newID() string { return fmt.Sprintf("%x", random(4)) }

func newUUID() string {
	b := random(16)
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
