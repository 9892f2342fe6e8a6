package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/leap-app/leap/app/api"
)

// The most lines of a finished tool's result and diff that are printed.
const maxSummary, maxDiff = 3, 16

// spacing says whether something stands apart. Items follow each other closely.
type spacing bool

const paragraph, item spacing = true, false

// flush asks for the next of the lines that wait for the scrollback.
type flush struct{}

// print adds lines to the scrollback, where they cost nothing more.
func (m *model) print(s spacing, lines []string) {
	if len(lines) == 0 {
		return
	}
	if s == paragraph || m.printed == paragraph {
		m.unprinted = append(m.unprinted, "")
	}
	m.unprinted, m.printed = append(m.unprinted, lines...), s
}

// filter turns a flush into as many lines as fit above the frame. Bubble Tea garbles more than that, and
// only a filter knows the frame that is on screen when they are printed.
func (m *model) filter(_ tea.Model, msg tea.Msg) tea.Msg {
	if _, ok := msg.(flush); !ok {
		return msg
	}
	n := min(len(m.unprinted), max(m.height-m.frameHeight, 1))
	var lines []string
	for _, line := range m.unprinted[:n] {
		if width(line) > m.width { // the terminal has shrunk since
			line = clip(line, m.width)
		}
		lines = append(lines, line)
	}
	m.unprinted, m.flushing, m.flushes = m.unprinted[n:], false, m.flushes+1
	return tea.Println(cmp.Or(strings.Join(lines, "\n"), " "))()
}

func (m *model) note(s style, mark, text string) { m.print(item, say(m.width, s.on(mark), s, text)) }

func (m *model) echo(text string) {
	text, _ = withoutSecret(text, m.catalogue.secrets)
	m.print(paragraph, say(m.width, (m.theme.accent+bold).on("> "), bold, text))
}

func (m *model) welcome() {
	t, c := m.theme, m.conversation
	m.print(paragraph, append(flow(m.width, span{"Leap", bold + t.accent}, span{" " + api.Version + " in " + oneLine(cmp.Or(c.Dir, m.app.Caller.Dir)), t.dim}),
		say(m.width, "", t.dim, "Say what you want done. /help lists the commands, and Ctrl-D leaves.")...))
	if c.Model == "" {
		m.print(paragraph, t.markdown(m.width, c.Setup))
	}
	for _, s := range c.Said {
		if s.Role == "user" {
			m.echo(s.Text)
		} else {
			m.print(paragraph, t.markdown(m.width, s.Text))
		}
	}
}

// describe takes in the state of the conversation. A plan is printed when it is done; until then it is in the frame.
func (m *model) describe(c api.Conversation) {
	if c.ID == m.conversation.ID && len(c.Tasks) > 0 && !unfinished(c.Tasks) && !slices.Equal(c.Tasks, m.conversation.Tasks) {
		m.print(paragraph, m.theme.plan(m.width, len(c.Tasks), c.Tasks))
	}
	m.conversation = c
}

func unfinished(tasks []api.Task) bool {
	return slices.ContainsFunc(tasks, func(t api.Task) bool { return t.Status != "done" })
}

// plan shows so many tasks, from just before the first that is not done.
func (t theme) plan(columns, rows int, tasks []api.Task) (lines []string) {
	done := 0
	for _, task := range tasks {
		line := "[ ] " + oneLine(task.Text)
		switch task.Status {
		case "done":
			line, done = t.dim.on("[x]"+line[3:]), done+1
		case "doing":
			line = (t.accent + bold).on("[>]" + line[3:])
		}
		lines = append(lines, clip("  "+line, columns))
	}
	next := slices.IndexFunc(tasks, func(t api.Task) bool { return t.Status != "done" })
	from := max(min(next-1, len(lines)-rows), 0)
	return append([]string{t.dim.on(fmt.Sprintf("Plan, %d of %d done", done, len(tasks)))}, lines[from:min(from+rows, len(lines))]...)
}

// toolLine cuts the title short, rather than what follows it.
func (t theme) toolLine(columns int, mark string, c api.ToolCall, after string) string {
	if c.Agent != "" {
		mark = "  " + mark + t.accent.on(" ["+clip(oneLine(c.Agent), 20)+"]")
	}
	return clip(mark+" "+clip(oneLine(cmp.Or(c.Title, c.Name)), max(columns-width(mark)-width(after)-2, 4))+" "+after, columns)
}

func duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.1fs", seconds)
	}
	return fmt.Sprintf("%dm%02ds", int(seconds)/60, int(seconds)%60)
}

func (m *model) printTool(c api.ToolCall) {
	t := m.theme
	mark, after := t.good.on("✓"), t.dim.on(duration(c.Seconds))
	if c.Outcome == "failed" {
		mark, after = t.bad.on("✗"), t.bad.on("failed ")+after
	} else if c.Outcome != "done" {
		mark, after = t.warn.on("!"), t.warn.on(oneLine(c.Outcome)+" ")+after
	}
	var body []string
	if c.Diff != "" && c.Outcome == "done" {
		if body = t.diff(m.width-4, c.Diff); len(body) > maxDiff+1 {
			body = append(body[:maxDiff], t.dim.on(fmt.Sprintf("… %d more lines", len(body)-maxDiff)))
		}
	} else if c.Outcome != "done" && c.Summary != "" {
		body = say(m.width-4, "", t.dim, c.Summary)
		body = body[:min(len(body), 2*maxSummary)]
	} else if c.Agent == "" && strings.TrimSuffix(c.Summary, ".") != c.Title {
		for line := range strings.Lines(strings.TrimSpace(plain(c.Summary))) {
			if len(body) < maxSummary {
				body = append(body, t.dim.on(clip(strings.TrimRight(line, " \n"), m.width-4)))
			}
		}
	}
	m.print(item, append([]string{t.toolLine(m.width, mark, c, after)}, hang("    ", "    ", body)...))
}

// printOutcome says what went wrong in a turn, and what it offers.
func (m *model) printOutcome(r api.TurnResult) {
	t := m.theme
	switch r.Status {
	case "done":
	case "cancelled":
		m.note(t.warn, "■ ", "Stopped.")
	case "halted":
		m.note(t.warn, "■ ", "Halted: "+r.Error)
	default:
		m.note(t.bad, "✗ ", cmp.Or(r.Error, r.Status))
	}
	for _, call := range r.Uncertain {
		m.note(t.warn, "! ", "The effect of this is not known: "+call)
	}
	if d := r.Draft; d != nil {
		lines := say(m.width, t.accent.on("+ "), "", "This can be a skill that runs with no model. /keep saves it as "+d.Name+".")
		for i, step := range d.Steps {
			lines = append(lines, say(m.width, t.dim.on(fmt.Sprintf("%4d. ", i+1)), t.dim, step)...)
		}
		if len(d.Parameters) > 0 {
			lines = append(lines, say(m.width, "  ", t.dim, "It takes "+strings.Join(d.Parameters, ", ")+".")...)
		}
		m.print(paragraph, lines)
	}
	for _, p := range r.Proposed {
		m.print(paragraph, say(m.width, t.accent.on("+ "), "", fmt.Sprintf("/remember #%d keeps this in memory: %s", p.ID, spelled(p.Text))))
	}
}
