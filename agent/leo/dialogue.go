package leo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/leo/envelope"
	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/safety/secret"
	"github.com/leap-app/leap/agent/tools"
)

const (
	maxReply = 2 << 20
	maxRecap = 60_000 // bytes of earlier turns that a page is told
)

// A dialogue is the messages of one turn.
type dialogue struct {
	Answerer
	redactor *secret.Redactor
	earlier  []Turn
	messages []llm.Message
	page     string // the id of the page's conversation
	last     string // the latest reply, joined
}

// An expectation says what a reply must be.
type expectation struct {
	// read returns envelope.ErrCut for a reply that is not whole. It is nil for prose.
	read func(reply string) error
	// restarts, if set, reports whether a continuation is a new reply.
	restarts      func(next string) bool
	source        string // the file that the reply may be copying
	continuations int
	// literal says that the reply ends up in a file, so that a page must not have rendered it.
	literal bool
}

// ask returns a reply that is whole and that want has read. An invalid one gets one corrective turn, unless it is unsafe.
func (d *dialogue) ask(ctx context.Context, message string, want expectation) (string, error) {
	reply, err := d.whole(ctx, message, want)
	if invalid := (*envelope.Invalid)(nil); errors.As(err, &invalid) && invalid.Stage != envelope.Safety {
		first := err
		if reply, err = d.whole(ctx, d.redactor.Redact(correcting(err)), want); errors.As(err, &invalid) && invalid.Stage == envelope.Syntactic {
			return reply, first // which says more than that the second try was no answer
		}
	}
	return reply, err
}

// whole gets one reply, in as many parts as it comes.
func (d *dialogue) whole(ctx context.Context, message string, want expectation) (string, error) {
	cut := envelope.Cut{Source: want.source, Exact: d.Model != nil}
	join := func(next string) (string, bool) {
		if cut.Text == "" || want.restarts != nil && want.restarts(next) {
			return next, true
		} else if text, ok := cut.Join(next); ok || want.read != nil {
			return text, ok
		}
		return cut.Text + next, true // prose is better with a seam than lost
	}
	var ended func(string) bool
	if want.read != nil {
		ended = func(next string) bool {
			text, ok := join(next)
			return ok && strings.Contains(text, "<<<") && !errors.Is(want.read(text), envelope.ErrCut)
		}
	}
	rendered := false
	for part := 0; ; part++ {
		next, truncated, err := d.say(ctx, message, ended)
		if err != nil {
			return "", err
		}
		why := "it was still not whole"
		text, ok := join(next)
		rendered = rendered || ok && d.Model == nil && want.literal && !envelope.Fenced(next)
		if cut.Missed = !ok; !ok {
			why = "its parts did not meet"
		} else if cut.Text, d.last = text, text; len(text) > maxReply {
			return "", fmt.Errorf("the reply is longer than %d MiB; ask for less", maxReply>>20)
		} else if !truncated { // or else even a closing marker may be the file's own
			if want.read != nil {
				err = want.read(text)
			} else if strings.TrimSpace(text) == "" {
				err = errors.New("the reply was empty; try again")
			}
			if err == nil && rendered {
				err = envelope.Refuse(envelope.Extraction, "the reply was not all inside one code fence, so the page may have changed its text")
			}
			if !errors.Is(err, envelope.ErrCut) {
				return text, err
			}
		}
		anchor, _ := cut.Anchor()
		if part == want.continuations || anchor == "" {
			return "", fmt.Errorf("%w (truncated), and after %d continuations %s; ask for less at a time, such as one edit by code_editor", envelope.ErrCut, part, why)
		}
		message = continuing(anchor)
	}
}

// say sends one message. ended is nil for prose.
func (d *dialogue) say(ctx context.Context, message string, ended func(string) bool) (reply string, truncated bool, err error) {
	if d.Model == nil {
		if ended != nil {
			message = inFence(message)
		}
		if len(d.messages) == 0 {
			message = d.recap() + message
		} else if d.page == "" {
			return "", false, errors.New("the reply was not usable, and the page gave its conversation no id by which to go on; switch on Leo's history in Brave")
		}
		var id string
		reply, id, err = d.Page(ctx, d.page, message, ended)
		d.page = cmp.Or(id, d.page)
	} else {
		var r llm.Reply
		r, err = d.complete(ctx, append(slices.Clone(d.messages), llm.Message{Role: llm.User, Text: message}))
		reply, truncated = r.Text, r.Truncated
	}
	reply = strings.ReplaceAll(reply, "\r\n", "\n")
	d.messages = append(d.messages, exchange(message, reply)...)
	return reply, truncated, err
}

func exchange(asked, answered string) []llm.Message {
	if strings.TrimSpace(answered) == "" {
		answered = "(no reply)" // some providers take no empty message
	}
	return []llm.Message{{Role: llm.User, Text: asked}, {Role: llm.Assistant, Text: answered}}
}

// complete asks the model, with as many earlier turns as fit.
func (d *dialogue) complete(ctx context.Context, now []llm.Message) (llm.Reply, error) {
	room := 2 * d.Window // in bytes, which leaves about half of the window for the reply
	for _, m := range now {
		room -= len(m.Text)
	}
	var before []llm.Message
	for _, t := range fitting(d.earlier, room) {
		before = append(before, exchange(d.redactor.Redact(t.Asked), d.redactor.Redact(t.Answered))...)
	}
	reply, err := d.Model.Complete(ctx, llm.Request{System: system, Messages: append(before, now...)}, nil)
	if failed := (*llm.Error)(nil); errors.As(err, &failed) && failed.Fault == llm.Overflow {
		err = fmt.Errorf("%w; name fewer files, start a new conversation, or check llm.context_length", err)
	}
	return reply, err
}

// fitting returns the first turn, which set the task, and the latest, as far as there is room.
func fitting(turns []Turn, room int) []Turn {
	turns = slices.DeleteFunc(slices.Clone(turns), func(t Turn) bool { return t.Asked == "" })
	if len(turns) == 0 {
		return nil
	}
	// A turn that is too large keeps its beginning and its end.
	shorten := func(t *Turn, limit int) {
		if len(t.Asked)+len(t.Answered) > limit {
			t.Answered = tools.Clip(t.Answered, max(limit/2, limit-len(t.Asked)))
			t.Asked = tools.Clip(t.Asked, max(limit/2, limit-len(t.Answered)))
		}
		room -= len(t.Asked) + len(t.Answered)
	}
	room = max(room, 4000)
	shorten(&turns[0], room-min(len(turns)-1, 1)*room/3)
	from := len(turns)
	for ; from > 1 && room >= 1000; from-- {
		shorten(&turns[from-1], room)
	}
	return append(turns[:1], turns[from:]...)
}

// recap finds the page's conversation, and returns the turns that the page has not seen.
func (d *dialogue) recap() string {
	unseen := d.earlier
	for i, t := range d.earlier {
		if t.Page != "" {
			d.page, unseen = t.Page, d.earlier[i+1:]
		}
	}
	var out strings.Builder
	for _, t := range fitting(unseen, maxRecap) {
		fmt.Fprintf(&out, "Earlier I wrote:\n%s\n\nThe answer was:\n%s\n\n", t.Asked, t.Answered)
	}
	return d.redactor.Redact(out.String())
}
