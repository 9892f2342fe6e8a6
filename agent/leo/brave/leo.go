package brave

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"
)

// Question is one turn of a conversation with Leo.
type Question struct {
	Conversation string // the id of the one to resume, or empty for a new one
	Model        string // the key of the model to pick, if it is offered; may be empty
	Text         string
	// Whole, which may be nil, says whether a reply's closing marker has come.
	// A reply that has ended without it is returned as it is.
	Whole func(reply string) bool
}

// Ask puts a question to Leo in a new tab, which it closes again. The reply is Markdown.
// The conversation's id comes with an error too, if it is known by then. It is empty if the page does not show it.
func (d *Driver) Ask(ctx context.Context, b Browser, q Question) (reply, conversation string, err error) {
	d.prepare()
	pages, err := loadPages(b.Pages)
	if err != nil {
		return "", "", err
	}
	messages, err := parts(q.Text)
	if err != nil {
		return "", "", err
	}
	if len(q.Conversation) > 128 || strings.ContainsFunc(q.Conversation, func(r rune) bool { return r != '-' && r != '_' && !wordy(r) }) {
		return "", "", fmt.Errorf("%.140q is not the id of a conversation; give the one that an earlier answer came with", q.Conversation)
	}
	leave, err := enter(ctx, d.chats)
	if err != nil {
		return "", "", err
	}
	defer leave()
	if err := newLauncher(b, d.pace).ensure(ctx); err != nil {
		return "", "", err
	}
	t, err := openTab(ctx, port(b.Port))
	if err != nil {
		return "", "", err
	}
	defer t.close()
	c := &chat{visit: visit{tab: t, pace: d.pace, pages: pages, frame: pages.leo.frame}, id: q.Conversation}
	if err := c.open(ctx); err != nil {
		return "", "", err
	}
	if q.Model != "" {
		c.pick(ctx, q.Model)
	}
	for i, text := range messages {
		whole := q.Whole
		if i < len(messages)-1 {
			whole = func(reply string) bool { return strings.Contains(reply, receipt(i+1)) }
		}
		if reply, err = c.exchange(ctx, text, whole); err != nil {
			return "", c.id, err
		}
	}
	if c.id == "" && q.Whole != nil && !q.Whole(reply) {
		return "", "", fmt.Errorf("the reply was cut short, and cannot be continued because no address shows the conversation's id; if Brave's page has changed, set leo.conversation_id in %s", pages.file)
	}
	return reply, c.id, nil
}

// chat is a visit to Leo's page.
type chat struct {
	visit
	id string
}

// transcript is what Leo's page shows at one moment.
type transcript struct {
	id         string
	questions  int
	question   *html.Node   // the last
	replies    []*html.Node // those after it
	generating bool
	banners    []string
}

func (c *chat) read(p *page) (t transcript) {
	leo := &c.pages.leo
	for _, address := range slices.Concat(p.addresses[1:], p.addresses[:1]) {
		if match := leo.id.FindStringSubmatch(address); match != nil && t.id == "" {
			t.id = match[len(match)-1]
		}
	}
	for _, turn := range p.matches(p.root, func(n *html.Node) bool { return leo.question.Match(n) || leo.reply.Match(n) }) {
		if leo.question.Match(turn) {
			t.questions, t.question, t.replies = t.questions+1, turn, nil
		} else {
			t.replies = append(t.replies, turn)
		}
	}
	t.generating = p.last(leo.generating) != nil
	for _, n := range p.all(leo.failure) {
		heading := tag("h1", "h2", "h3", "h4", "h5", "h6")(n) && within(n, leo.question, leo.reply) // of an answer about limits
		if text := p.line(n, leo.ignore); text != "" && !heading {
			t.banners = append(t.banners, fmt.Sprintf("%.300s", text))
		}
	}
	return t
}

// open goes to the conversation, and waits until it has an input and, if it is resumed, its earlier turns.
func (c *chat) open(ctx context.Context) error {
	leo := &c.pages.leo
	address := leo.address
	if c.id != "" {
		address = strings.ReplaceAll(leo.resume, "{conversation}", url.PathEscape(c.id))
	}
	if err := c.navigate(ctx, address); errors.As(err, new(refusal)) {
		return fmt.Errorf("%w; check that the browser on port %d is Brave and has Leo switched on, or set leo.address and leo.resume in %s", err, c.port, c.pages.file)
	} else if err != nil {
		return err
	}
	var t transcript
	var input bool
	ok, err := c.watch(ctx, c.appear, func(p *page) (bool, error) {
		t, input = c.read(p), p.field(leo.input) != nil
		return input && (c.id == "" || t.questions > 0 && (t.id == "" || strings.EqualFold(t.id, c.id))), nil
	})
	switch {
	case ok || err != nil:
		return err
	case !input:
		return c.pages.missing(leo.input, "Leo's page has nowhere to type"+quoted(t.banners)+"; open Leo in Brave once and accept its terms")
	}
	return c.pages.missing(leo.question, fmt.Sprintf("Brave does not show the conversation %s, which may be deleted or not stored; start a new one", c.id))
}

func quoted(banners []string) string {
	if len(banners) == 0 {
		return ""
	}
	return fmt.Sprintf(" (the page says %q)", strings.Join(banners, " "))
}

// pick chooses a model if it can. Otherwise the one that is chosen in Brave answers.
func (c *chat) pick(ctx context.Context, key string) {
	leo := &c.pages.leo
	var opened, widened bool
	picked, _ := c.watch(ctx, c.menu, func(p *page) (bool, error) {
		entries := p.matches(p.root, func(n *html.Node) bool { k, _ := attribute(n, "data-key"); return k == key && leo.model.Match(n) })
		switch menu, more := p.last(leo.modelMenu), p.last(leo.allModels); {
		case len(entries) > 0:
			return true, c.run(ctx, p.facts[entries[0]], clickScript, nil)
		case !opened && menu != nil:
			opened = true
			return false, c.click(ctx, p, menu)
		case !widened && more != nil:
			widened = true
			return false, c.click(ctx, p, more)
		}
		return false, nil
	})
	if opened && !picked {
		_ = c.press(ctx, "Escape", 27, "") // a failure that matters will come again
	}
}

// exchange sends one message, once, and returns the reply that follows it.
func (c *chat) exchange(ctx context.Context, text string, whole func(string) bool) (string, error) {
	leo := &c.pages.leo
	var before transcript
	var still stillness
	ok, err := c.watch(ctx, c.reply, func(p *page) (bool, error) {
		before = c.read(p)
		return still.see(fmt.Sprint(before.questions, len(before.replies)), before.generating) >= c.settle, nil
	})
	if err != nil {
		return "", err
	} else if !ok {
		return "", c.pages.missing(leo.generating, "nothing was sent, because Leo is still busy with an earlier message")
	}
	if err := c.fill(ctx, leo.input, text); err != nil {
		return "", err
	}
	if err := c.submit(ctx, leo.send); err != nil {
		return "", fmt.Errorf("%w%s", err, quoted(before.banners))
	}
	return c.await(ctx, before, text, whole)
}

// await returns the reply to a message that has just been sent.
func (c *chat) await(ctx context.Context, before transcript, sent string, whole func(string) bool) (reply string, err error) {
	leo := &c.pages.leo
	var still, stuck stillness
	var signalled bool // the page has shown that it is generating, so it can be believed when it stops
	ok, err := c.watch(ctx, c.reply, func(p *page) (bool, error) {
		t := c.read(p)
		// A banner that was there before is no answer to this message, unless it goes and comes back.
		before.banners = slices.DeleteFunc(before.banners, func(b string) bool { return !slices.Contains(t.banners, b) })
		failed := len(t.banners) > len(before.banners)
		signalled = signalled || t.generating
		asked := t.questions > before.questions && shows(verbatim(t.question, leo.ignore.Match), sent)
		var pieces []string
		if asked {
			for _, n := range t.replies {
				pieces = append(pieces, p.markdown(n, leo.ignore))
			}
			if t.id != "" {
				c.id = t.id
			}
		}
		reply = strings.Trim(strings.Join(pieces, "\n\n"), "\n")
		quiet, stalled := still.see(reply, t.generating), stuck.see(reply, !failed) >= c.patience
		closed := !t.generating && reply != "" && whole != nil && whole(reply)
		switch {
		case t.generating && !stalled:
			return false, nil
		case failed && !closed:
			return false, fmt.Errorf("the reply from Brave Leo failed%s; look at Leo in Brave, or try again later", quoted(t.banners))
		case reply != "" && (closed || whole == nil && signalled) && !strings.Contains(reply, "```\n...\n```"): // that is a code block that is not drawn yet
			return quiet >= c.settle, nil
		case reply != "":
			return quiet >= c.patience, nil
		case quiet < c.silence:
			return false, nil
		case asked:
			return false, c.pages.missing(leo.reply, "no reply came from Brave Leo"+quoted(t.banners))
		case t.questions > before.questions:
			return false, c.pages.missing(leo.question, "the last message on Leo's page is not the one that Leap sent")
		case len(p.addresses) == 1 && t.questions == 0:
			return false, c.pages.missing(leo.frame, "Leo's page shows no transcript"+quoted(t.banners))
		}
		return false, c.pages.missing(leo.question, "the message did not appear on Leo's page"+quoted(t.banners))
	})
	if !ok && err == nil {
		err = c.pages.missing(leo.generating, fmt.Sprintf("Brave Leo had not finished after %v", c.reply))
	}
	return reply, err
}

func wordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// shows reports whether a turn has nine in ten of a message's words. It may lack some, since a turn may be drawn as Markdown.
func shows(turn, message string) bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(message, func(r rune) bool { return !wordy(r) }) {
		words[word] = true
	}
	all := len(words)
	for word := range strings.FieldsFuncSeq(turn, func(r rune) bool { return !wordy(r) }) {
		delete(words, word)
	}
	maps.DeleteFunc(words, func(word string, _ bool) bool { return strings.Contains(turn, word) }) // run together with a label
	return len(words) <= all/10
}
