package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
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
	id      string
	outcome chan string // holds one; the first counts
}

func (h *hint) end(outcome string) {
	select {
	case h.outcome <- outcome:
	default:
	}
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

	h := &hint{req.ID, make(chan string, 1)}
	ctx, cancel := context.WithTimeout(ctx, lasts)
	defer cancel()
	if err := desk.Input().Start(ctx, func(e host.Event) {
		if !slices.Contains([]host.EventKind{host.PointerMove, host.PointerUp, host.KeysShown}, e.Kind) {
			h.end(api.HintDropped)
		}
	}); err != nil {
		return api.HintEnd{}, err
	}
	a.mu.Lock()
	if a.hint != nil {
		a.hint.end(api.HintDropped)
	}
	a.hint = h
	a.events.publish(api.Event{Kind: api.HintShown, Hint: &req})
	a.mu.Unlock()
	end := api.HintEnd{ID: h.id, Outcome: api.HintExpired}
	select {
	case end.Outcome = <-h.outcome:
	case <-ctx.Done():
	}
	a.events.publish(api.Event{Kind: api.HintEnded, Hint: &req, Text: end.Outcome})
	return end, nil
}

// EndHint says what became of a hint. One that has ended already stays as it ended.
func (a *App) EndHint(end api.HintEnd) error {
	if !slices.Contains([]string{api.HintAccepted, api.HintDismissed, api.HintDropped}, end.Outcome) {
		return failure(api.Usage, "a hint is accepted, dismissed or dropped, not %q", end.Outcome)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.hint != nil && a.hint.id == end.ID {
		a.hint.end(end.Outcome)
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
	el := scene.Nodes[i].Element
	if reader, ok := host.Ability[host.CaretReader](desk); ok && el.Role.IsText() {
		if at, err := reader.Caret(ctx, el.Ref); err == nil && at.H > 0 && el.Bounds.Has(at.Center()) {
			return (*api.Rect)(&at), nil
		}
	}
	return (*api.Rect)(&el.Bounds), nil
}
