package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/leap-app/leap/app/api"
)

// armTime is how long a question is on screen before an answer that allows it can be begun.
const armTime = 500 * time.Millisecond

// question is an approval that waits. It is answered by a line, so that no one key of a message can answer it.
type question struct {
	api.Approval
	armed  bool
	fresh  bool // all of the input was typed since it was armed
	warned bool // the person was told that some of it is unseen

	drawn     drawing
	body      []string
	top, page int // the lines of body that show
	seen      int // how far down it has shown
}

type armed struct{ id string }

// choice is one way to answer. The first of its words is the one shown.
type choice struct {
	answer, label string
	words         []string
}

func (q *question) choices() []choice {
	yes := func(label string, words ...string) choice { return choice{"allow", label, append(words, "y", "yes")} }
	stop := choice{"deny", "stop", []string{"s", "stop", "n", "no"}}
	all := []choice{yes("yes"), {"rest", "run the rest", []string{"r", "rest"}}, {"always", "always", []string{"a", "always"}}, {"deny", "no", []string{"n", "no"}}}
	switch q.Kind {
	case "resume":
		all = []choice{yes("resume", "r", "resume"), stop}
	case "halt":
		all = []choice{yes("show me", "m", "show me"), stop}
	case "show":
		all = []choice{yes("done", "d", "done"), stop}
	case "notice":
		all = []choice{yes("run now"), {"deny", "cancel", []string{"n", "no", "cancel"}}}
	}
	return slices.DeleteFunc(all, func(c choice) bool { return !slices.Contains(q.Answers, c.answer) })
}

// meaning returns the answer that a line gives, if any.
func (q *question) meaning(line string) string {
	for _, c := range q.choices() {
		if slices.Contains(c.words, strings.ToLower(strings.TrimSpace(line))) {
			return c.answer
		}
	}
	return ""
}

func (q *question) layOut(t theme, columns int) (body []string) {
	prose := func(s style, text string) { body = append(body, flow(columns, span{spelled(text), s})...) }
	prose(bold, q.Title)
	if q.Why != "" {
		prose("", strings.TrimSuffix(q.Reason(), ".")+".")
	}
	if q.Skill != "" {
		prose(t.dim, "For the skill "+q.Skill+".")
	} else if q.By != "" && q.By != "The agent" { // a sub-agent
		prose(t.dim, q.By+" asks.")
	}
	for _, detail := range q.Details {
		for line := range strings.SplitSeq(spelled(detail), "\n") {
			body = append(body, hang("  ", "  ", t.verbatim(columns-2, t.code, line))...)
		}
	}
	body = append(body, t.diff(columns, q.Diff)...)
	if q.Always != "" && slices.Contains(q.Answers, "always") {
		prose(t.dim, "Always covers "+strings.TrimSuffix(q.Always, ".")+".")
	} else if slices.Contains(q.Answers, "always") {
		prose(t.dim, "Always covers this step of this skill.")
	}
	return body
}

// panel draws the question in at most so many rows, and notes how much of it has shown.
func (q *question) panel(t theme, columns, rows, waiting int) []string {
	if now := (drawing{theme: t, columns: columns}); now != q.drawn {
		q.drawn, q.body, q.seen = now, q.layOut(t, columns-2), 0
	}
	key, label := t.dim, t.dim
	var keys []span
	if q.armed {
		key, label = bold+t.accent, ""
	}
	for _, c := range q.choices() {
		keys = append(keys, span{"[" + c.words[0] + "]", key}, span{" " + c.label + "  ", label})
	}
	if q.armed {
		keys = append(keys, span{"then Enter", t.dim})
	}
	if waiting > 0 {
		keys = append(keys, span{fmt.Sprintf(" (%d more waiting)", waiting), t.dim})
	}
	foot := last(flow(columns-2, keys...), max(rows-2, 1))
	if q.page = rows - len(foot); len(q.body) > q.page {
		q.page = max(q.page-1, 1)
	}
	q.top = max(min(q.top, len(q.body)-q.page), 0)
	end := min(q.top+q.page, len(q.body))
	q.seen = max(q.seen, end)
	lines := slices.Clone(q.body[q.top:end])
	if len(lines) < len(q.body) {
		lines = append(lines, t.warn.on(fmt.Sprintf("Lines %d-%d of %d", q.top+1, end, len(q.body)))+t.dim.on(" · ↑ ↓ PgUp PgDn scroll"))
	}
	return hang(t.warn.on("┃ "), t.warn.on("┃ "), append(lines, foot...))
}

// scroll reports whether a key is one that scrolls.
func (q *question) scroll(key string) bool {
	by, scrolls := map[string]int{"up": -1, "down": 1, "pgup": -q.page, "pgdown": q.page}[key]
	q.top += by
	return scrolls
}

// question returns the approval that shows, or nil.
func (m *model) question() *question {
	if m.turn == nil || len(m.turn.questions) == 0 {
		return nil
	}
	return m.turn.questions[0]
}

// arm starts the wait for the question that has just come to show.
func (m *model) arm() {
	if q := m.question(); q != nil {
		m.after(armTime, armed{q.ID})
	}
}

// dismiss takes a question away, and with it an answer that was being typed.
func (m *model) dismiss(id string) {
	q := m.question()
	m.turn.questions = slices.DeleteFunc(m.turn.questions, func(q *question) bool { return q.ID == id })
	if q != nil && q.ID == id {
		if q.meaning(m.input.Value()) != "" {
			m.input.Reset()
		}
		m.arm()
	}
}

// answer sends the answer that the input gives. Only a refusal counts if it was typed ahead or pasted.
func (m *model) answer(q *question, answer string) {
	m.input.Reset()
	switch unseen := len(q.body) - q.seen; {
	case answer != "deny" && !q.fresh:
		m.hint = "That was typed ahead or pasted. Type the answer again."
	case answer != "deny" && unseen > 0 && !q.warned:
		q.warned, m.hint = true, fmt.Sprintf("%d more below: scroll, or answer again to allow it unread.", unseen)
	default:
		m.do(func() tea.Msg { // the turn's events take the question away
			if err := m.app.Answer(m.ctx, q.ID, api.Answer{Answer: answer, By: "you, in the terminal"}); !api.HasCode(err, api.NotFound) {
				return err
			}
			return nil
		})
	}
}
