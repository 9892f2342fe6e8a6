package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

const (
	maxHint      = 200 // characters
	hintTime     = 8 * time.Second
	maxHintTime  = time.Minute
	hintReadTime = time.Second // to find the caret
)

// hint is the one hint that is showing.
type hint struct {
	id, key string
	desk    host.Host
	ended   atomic.Bool
	outcome chan string // holds one
}

// end reports whether the hint was still showing.
func (h *hint) end(outcome string) bool {
	if h.ended.Swap(true) {
		return false
	}
	h.outcome <- outcome
	return true
}

// Hint shows a ghost hint until it is accepted, dismissed or overtaken, or its time is up.
func (a *App) Hint(ctx context.Context, c api.Caller, req api.Hint) (api.HintEnd, error) {
	req.ID, req.Key = newID(), cmp.Or(req.Key, string(host.Tab))
	lasts := cmp.Or(time.Duration(req.Seconds*float64(time.Second)), hintTime)
	switch err := host.Key(req.Key).Validate(); {
	case err != nil:
		return api.HintEnd{}, failure(api.Usage, "%v", err)
	case strings.TrimSpace(req.Text) == "" || utf8.RuneCountInString(req.Text) > maxHint || lasts < 0 || lasts > maxHintTime:
		return api.HintEnd{}, failure(api.Usage, "a hint has 1 to %d characters, and shows for at most a minute", maxHint)
	case a.opts.FrontEnd == nil:
		return api.HintEnd{}, errNoFrontEnd
	}
	if s := a.Status(); s.Teaching || s.Run != "" {
		return api.HintEnd{}, failure(api.Failed, "no hint is shown while Leap is being taught or runs a skill")
	}
	cfg, err := a.files.Load(c.Env)
	if err != nil {
		return api.HintEnd{}, err
	}
	desk, err := a.host(c, cfg)
	if err == nil && req.Beside == nil {
		req.Beside, err = caret(ctx, desk)
	}
	if err != nil {
		return api.HintEnd{}, err
	}

	outcome, err := a.showHint(ctx, desk, req, lasts, func() bool { return true })
	return api.HintEnd{ID: req.ID, Outcome: outcome}, err
}

// showHint shows a hint for as long as holds says that it should, and returns its outcome.
func (a *App) showHint(ctx context.Context, desk host.Host, req api.Hint, lasts time.Duration, holds func() bool) (string, error) {
	h := &hint{id: req.ID, key: req.Key, desk: desk, outcome: make(chan string, 1)}
	ctx, cancel := context.WithTimeout(ctx, lasts)
	defer cancel()
	if err := desk.Input().Start(ctx, func(e host.Event) {
		if !slices.Contains([]host.EventKind{host.PointerMove, host.PointerUp, host.KeysShown}, e.Kind) {
			h.end(api.HintDropped)
		}
	}); err != nil || !holds() {
		return api.HintDropped, err
	}
	a.mu.Lock()
	if a.hint != nil {
		a.hint.end(api.HintDropped)
	}
	a.hint = h
	a.events.publish(api.Event{Kind: api.HintShown, Hint: &req})
	a.mu.Unlock()
	for {
		select {
		case outcome := <-h.outcome:
			a.events.publish(api.Event{Kind: api.HintEnded, Hint: &req, Text: outcome})
			return outcome, nil
		case <-ctx.Done():
			h.end(api.HintExpired)
		case <-time.After(lookEvery):
			if !holds() {
				h.end(api.HintDropped)
			}
		}
	}
}

// EndHint says what became of a hint. One that has ended already stays as it ended,
// and a Tab that was caught for it meanwhile goes to the app after all.
func (a *App) EndHint(end api.HintEnd) error {
	if !slices.Contains([]string{api.HintAccepted, api.HintDismissed, api.HintDropped, api.HintNever}, end.Outcome) {
		return failure(api.Usage, "a hint is accepted, dismissed, dropped or never, not %q", end.Outcome)
	}
	a.mu.Lock()
	h := a.hint
	a.mu.Unlock()
	if h != nil && h.id == end.ID && !h.end(end.Outcome) && end.Outcome == api.HintAccepted {
		a.passOn(h.desk, h.key)
	}
	return nil
}

// caret returns where the person is typing or, failing that, the element that has the keyboard.
func caret(ctx context.Context, desk host.Host) (*api.Rect, error) {
	ctx, cancel := context.WithTimeout(ctx, hintReadTime)
	defer cancel()
	windows, err := desk.Windows(ctx)
	front, ok := host.Front(windows)
	if err != nil || !ok || front.App.IsPasswordManager() {
		return nil, cmp.Or(err, failure(api.Failed, "no window that a hint may be shown in has the keyboard"))
	}
	scene, err := desk.Scene(ctx, front, host.Scope{Page: true})
	if err != nil {
		return nil, err
	}
	i := scene.Focus()
	if i < 0 || scene.Nodes[i].Role == host.Password {
		return nil, failure(api.Failed, "no element that a hint may be shown beside has the keyboard")
	}
	return caretIn(ctx, desk, scene.Nodes[i].Element), nil
}

// caretIn returns where text would be typed in an element or, failing that, its bounds.
func caretIn(ctx context.Context, desk host.Host, el host.Element) *api.Rect {
	if reader, ok := host.Ability[host.CaretReader](desk); ok && el.Role.IsText() {
		if at, err := reader.Caret(ctx, el.Ref); err == nil && at.H > 0 && el.Bounds.Has(at.Center()) {
			return (*api.Rect)(&at)
		}
	}
	return (*api.Rect)(&el.Bounds)
}
