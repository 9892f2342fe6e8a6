package brave

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/html"
)

// All the script that runs in a page. Each is called on an element, and text reaches it as an argument.
const (
	clickScript  = `function () { this.click() }`
	selectScript = `function () { this.focus(); this.select ? this.select() : getSelection().selectAllChildren(this) }`
	assignScript = `function (text) { this.textContent = text; this.dispatchEvent(new InputEvent("input", {bubbles: true, composed: true})) }`
	valueScript  = `function () { return this.value }`
	statusScript = `function () { return performance.getEntriesByType("navigation")[0]?.responseStatus }`
)

const fillAttempts = 3

var errNotTaken = errors.New("nothing was sent, because the input did not take the text as it is")

// visit is a tab at one site.
type visit struct {
	*tab
	pace
	pages pages
	host  string
	frame selector // of the frames that are read
}

func (v *visit) navigate(ctx context.Context, address string) error {
	u, err := url.Parse(address)
	if err != nil {
		return err
	}
	v.host = u.Host
	var got struct{ ErrorText string }
	if err = v.call(ctx, v.session, "Page.navigate", params{"url": address}, &got); err == nil && got.ErrorText != "" {
		err = refusal{"opening " + u.Scheme + "://" + u.Host + u.Path, got.ErrorText}
	}
	return err
}

func (v *visit) capture(ctx context.Context, session string) (s *snapshot, err error) {
	s = new(snapshot)
	return s, v.call(ctx, session, "DOMSnapshot.captureSnapshot", params{"computedStyles": []string{"visibility", "user-select"}}, s)
}

// look copies the page as it is now. It waits for nothing to load.
func (v *visit) look(ctx context.Context) (*page, error) {
	top, err := v.capture(ctx, v.session)
	if err != nil {
		return nil, err
	}
	p := &page{facts: map[*html.Node]*facts{}}
	if p.root, err = p.add(top, 0, v.session); err != nil {
		return nil, err
	}
	if u, err := url.Parse(p.addresses[0]); err != nil || p.addresses[0] == "about:blank" {
		return nil, refusal{"Page.navigate", "the page has not come"}
	} else if !strings.EqualFold(u.Hostname(), (&url.URL{Host: v.host}).Hostname()) {
		return nil, fmt.Errorf("the tab that Leap opened has left %s for %s://%s; ask again", v.host, u.Scheme, u.Host)
	}
	for _, match := range p.all(v.frame) {
		frame := inner(match, tag("iframe"))
		if frame == nil {
			continue
		}
		s, document, session := top, p.facts[frame].document, v.session
		if document == 0 {
			if session, err = v.frameSession(ctx, p.facts[frame].id); err != nil {
				return nil, err
			}
			if s, err = v.capture(ctx, session); err != nil {
				return nil, err
			}
		}
		content, err := p.add(s, document, session)
		if err != nil {
			return nil, err
		}
		frame.AppendChild(content)
	}
	return p, nil
}

// frameSession returns the session of a frame that is in another process.
func (v *visit) frameSession(ctx context.Context, element int) (string, error) {
	var got struct{ Node struct{ FrameID string } }
	if err := v.call(ctx, v.session, "DOM.describeNode", params{"backendNodeId": element}, &got); err != nil {
		return "", err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if session, ok := v.frames[got.Node.FrameID]; ok {
		return session, nil
	}
	return "", refusal{"Target.setAutoAttach", "the transcript's frame cannot be reached"}
}

// watch looks at the page until done says so. It returns false if limit passes first.
// A look may fail while a frame is being replaced, so only a lasting failure counts.
func (v *visit) watch(ctx context.Context, limit time.Duration, done func(*page) (bool, error)) (bool, error) {
	var failure error
	seen := time.Now()
	ok, err := v.until(ctx, limit, func() (bool, error) {
		var p *page
		if p, failure = v.look(ctx); errors.As(failure, new(refusal)) && time.Since(seen) < v.appear {
			return false, nil
		} else if failure != nil {
			return false, failure
		}
		seen = time.Now()
		return done(p)
	})
	if err == nil {
		err = failure
	}
	return ok, err
}

// run calls a script on a node. result may be nil.
func (v *visit) run(ctx context.Context, on *facts, script string, result any, arguments ...string) error {
	var node struct{ Object struct{ ObjectID string } }
	if err := v.call(ctx, on.session, "DOM.resolveNode", params{"backendNodeId": on.id}, &node); err != nil {
		return err
	}
	values := []params{}
	for _, a := range arguments {
		values = append(values, params{"value": a})
	}
	var got struct {
		Result           struct{ Value any }
		ExceptionDetails *struct{ Text string }
	}
	got.Result.Value = result
	err := v.call(ctx, on.session, "Runtime.callFunctionOn", params{"objectId": node.Object.ObjectID, "functionDeclaration": script, "arguments": values, "returnByValue": true}, &got)
	if err == nil && got.ExceptionDetails != nil {
		return refusal{"Runtime.callFunctionOn", got.ExceptionDetails.Text}
	}
	return err
}

// click presses an element, or the button that it wraps.
func (v *visit) click(ctx context.Context, p *page, n *html.Node) error {
	if button := inner(n, tag("button")); button != nil {
		n = button
	}
	return v.run(ctx, p.facts[n], clickScript, nil)
}

func disabled(n *html.Node) bool {
	_, off := attribute(n, "disabled")
	aria, _ := attribute(n, "aria-disabled")
	return off || aria == "true"
}

// field returns the element that takes text, at or inside what a selector matches; or nil.
func (p *page) field(s selector) *html.Node {
	n := p.last(s)
	if n == nil {
		return nil
	}
	return inner(n, func(n *html.Node) bool {
		editable, has := attribute(n, "contenteditable")
		return (has && editable != "false" || tag("textarea", "input")(n)) && p.facts[n].shown && !disabled(n)
	})
}

// fill replaces what an input holds, and checks that it then holds all of the text.
// It tries again, since a page that is still starting may clear or replace its input.
func (v *visit) fill(ctx context.Context, input selector, text string) (err error) {
	for range fillAttempts {
		if err = v.fillOnce(ctx, input, text); !errors.Is(err, errNotTaken) && !errors.As(err, new(refusal)) {
			break
		}
	}
	return err
}

func (v *visit) fillOnce(ctx context.Context, input selector, text string) error {
	var field *facts
	var editable bool
	ok, err := v.watch(ctx, v.appear, func(p *page) (bool, error) {
		n := p.field(input)
		if n != nil {
			field, editable = p.facts[n], !tag("textarea", "input")(n)
		}
		return n != nil, nil
	})
	if err != nil {
		return err
	} else if !ok {
		return v.pages.missing(input, "the page has nowhere to type")
	}
	var held string
	arrived := func(p *page) (_ bool, err error) {
		if n := p.field(input); n == nil {
			held = ""
		} else if editable {
			held = verbatim(n, func(*html.Node) bool { return false })
		} else {
			err = v.run(ctx, p.facts[n], valueScript, &held)
		}
		return strings.TrimRight(held, "\n") == strings.TrimRight(text, "\n"), err // an editor keeps a last line break of its own
	}
	if err := v.run(ctx, field, selectScript, nil); err != nil {
		return err
	}
	if err := v.call(ctx, v.session, "Input.insertText", params{"text": text}, nil); err != nil {
		return err
	}
	if ok, err = v.watch(ctx, v.settle, arrived); !ok && err == nil && editable { // typing turns some spaces into no-break spaces
		if err = v.run(ctx, field, assignScript, nil, text); err == nil {
			ok, err = v.watch(ctx, v.settle, arrived)
		}
	}
	if !ok && err == nil {
		return fmt.Errorf("%w: %w", errNotTaken, v.pages.missing(input, fmt.Sprintf("it holds %d characters of %d", length(held), length(text))))
	}
	return err
}

// submit sends what the input holds, with the button if there is one, and otherwise with Return.
func (v *visit) submit(ctx context.Context, send selector) error {
	ok, err := v.watch(ctx, v.appear, func(p *page) (bool, error) {
		switch button := p.last(send); {
		case button == nil:
			return true, v.press(ctx, "Enter", 13, "\r")
		case inner(button, disabled) != nil:
			return false, nil
		default:
			return true, v.click(ctx, p, button)
		}
	})
	if !ok && err == nil {
		return v.pages.missing(send, "nothing was sent, because the button stayed disabled")
	}
	return err
}

func (v *visit) press(ctx context.Context, key string, code int, text string) error {
	event := params{"type": "keyDown", "key": key, "code": key, "windowsVirtualKeyCode": code, "text": text}
	if err := v.call(ctx, v.session, "Input.dispatchKeyEvent", event, nil); err != nil {
		return err
	}
	event["type"], event["text"] = "keyUp", ""
	return v.call(ctx, v.session, "Input.dispatchKeyEvent", event, nil)
}
