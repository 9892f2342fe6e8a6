package leo

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/leo/envelope"
	"github.com/leap-app/leap/agent/tools"
)

// The skills.
const (
	refiner = "code_refiner"
	editor  = "code_editor"
	planner = "senior_planner"
)

// kind is what a request is answered with.
type kind string

const (
	prose   kind = "prose"
	plan    kind = "plan"
	step    kind = "step"
	patch   kind = "patch"
	edit    kind = "edit"
	literal kind = "literal" // an edit that the caller has spelled out
)

const maxPrompt = 50_000

// Request is what a caller asked. Its JSON form is stored.
type Request struct {
	Kind   kind     `json:"kind"`
	Skill  string   `json:"skill"`
	Prompt string   `json:"prompt"`
	Paths  []string `json:"paths,omitempty"`
	// Resumes is the conversation that the caller named.
	Resumes string `json:"resumes,omitempty"`
	// Outcome is what came of the last step.
	Outcome string `json:"outcome,omitempty"`
	// Mode is as it was when the request was made. A stricter one that is set later holds too.
	Mode write.Mode `json:"mode"`
}

func (r Request) writes() bool { return r.Kind == patch || r.Kind == edit || r.Kind == literal }

// check does the checks that need no model, so that a request that must fail does so at once. They are done again in its turn.
func (r Request) check(s Setup) (err error) {
	switch {
	case strings.TrimSpace(r.Prompt) == "" && (r.Kind != step || r.Resumes == ""):
		return errors.New("the task is empty; say what to do")
	case len(r.Prompt) > maxPrompt:
		return fmt.Errorf("the task has %d bytes, and the limit is %d; put long material in a file and name that", len(r.Prompt), maxPrompt)
	case r.writes():
		_, err = s.target(r)
	case r.Kind != step || r.Resumes == "":
		_, err = s.context(r)
	}
	if err == nil {
		_, err = s.Answerer()
	}
	return err
}

// pasted reports whether a prompt seems to hold a file, which the caller then has paid to read.
func pasted(prompt string, paths []string) bool {
	n := utf8.RuneCountInString(prompt)
	return n > 5000 && len(paths) == 0 || n > 3000 && (strings.Count(prompt, "\n") > 40 || strings.Contains(prompt, "```") ||
		regexp.MustCompile(`(?m)^\s*(def|class|import|from|func|const|public|private) `).MatchString(prompt))
}

// long guesses whether a reply will outlast a client's patience.
func (r Request) long() bool {
	prompt := strings.ToLower(r.Prompt)
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(prompt, w) })
	}
	return r.Skill != editor || len(r.Paths) >= 3 ||
		has("explain", "refactor", "review", "plan", "design", "architect", "analyze", "document", "compare", "evaluate", "summarize", "optimize", "restructure", "migrate") &&
			!has("fix", "find", "where", "what", "how do i", "show me", "locate", "identify", "quick", "one line", "syntax")
}

// failed is the result of a request that came to nothing.
func (r Request) failed(s Setup, conversation string, err error) result {
	text := s.Redactor.Redact(err.Error())
	if r.writes() {
		text, _, _ = strings.Cut(text, ":\n") // what follows quotes the file
	}
	out := result{"status": "error", "error": tools.Clip(text, 2000), "skill": r.Skill}
	switch {
	case r.Kind == step:
		return result{"action": "error", "error": out["error"], "conversation_uuid": conversation}
	case !r.writes():
		return out
	}
	out["skill_used"], out["conversation_uuid"] = r.Skill, conversation
	if invalid := (*envelope.Invalid)(nil); errors.As(err, &invalid) {
		out["validation_stage"] = string(invalid.Stage)
	} else if errors.Is(err, envelope.ErrCut) {
		out["validation_stage"] = string(envelope.Syntactic)
	}
	return out
}

// pending is the result of a request whose job goes on, or for which there is no room.
func (r Request) pending(status, conversation, message string) result {
	if r.Kind == step {
		return result{"action": "wait", "message": message, "conversation_uuid": conversation}
	}
	out := result{"status": status, "skill_used": r.Skill, "message": message}
	if status != "busy" {
		out["conversation_uuid"] = conversation
	}
	return out
}

// preview is the start of a prompt, for the history.
func preview(s Setup, prompt string) string {
	runes := []rune(s.Redactor.Redact(prompt))
	return string(runes[:min(len(runes), 200)])
}
