package ax

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const (
	// openTimeout cuts short the press that opens a pop-up, which AppKit answers only when it closes.
	openTimeout = 250 * time.Millisecond
	menuPoll    = 20 * time.Millisecond
)

// seenOptions is the last pop-up that was seen open.
type seenOptions struct {
	choice  host.Ref
	options []host.Element
}

// A pop-up's items die when it closes, so an option's Ref is that of its choice and its name.
func optionRef(choice host.Ref, name string) host.Ref { return choice + "/" + host.Ref(name) }

func splitOption(ref host.Ref) (choice host.Ref, name string, ok bool) {
	head, name, ok := strings.Cut(string(ref), "/")
	return host.Ref(head), name, ok
}

// remember turns a pop-up's items into options, and keeps them for Options.
func (r *reader) remember(choice host.Ref, items []host.Element) (options []host.Element) {
	for _, item := range items {
		name := host.Tidy(item.Name)
		option := host.Element{Ref: optionRef(choice, name), Role: host.Option, Name: name, State: item.State & host.Disabled}
		if item.Is(host.Checked) {
			option.State |= host.Selected
		}
		options = append(options, option)
	}
	r.lastOptions.Store(&seenOptions{choice, options})
	return slices.Clone(options)
}

func (r *reader) options(choice cf.Ref, menu node) []host.Element {
	var items []host.Element
	for _, n := range r.items(menu) {
		items = append(items, r.describe(n, setting{}))
	}
	return r.remember(r.refs.name(choice), items)
}

// Options implements host.Reader, and so changes nothing on screen. Most pop-ups
// have items only while they are open; of a closed one it returns those last seen, if any.
func (c *Client) Options(ctx context.Context, choice host.Ref) (options []host.Element, err error) {
	err = c.on(ctx, choice, func(r *reader, el cf.Ref) error {
		n := r.glance(el, attrChildren)
		if n.role == "" {
			return host.ErrGone
		}
		seen := c.lastOptions.Load()
		if kids := r.Items(n.values[attrChildren]); len(kids) > 0 {
			options = r.options(el, r.glance(kids[0]))
		}
		if len(options) == 0 && seen != nil && seen.choice == choice {
			options = slices.Clone(seen.options)
		}
		return nil
	})
	return options, err
}

// OpenOptions lists what a Choice offers now, by opening it and closing it again.
func (c *Client) OpenOptions(ctx context.Context, choice host.Ref) (options []host.Element, err error) {
	err = c.on(ctx, choice, func(r *reader, el cf.Ref) error {
		return r.whileOpen(el, func(menu node) (bool, error) {
			options = r.options(el, menu)
			return false, nil
		})
	})
	return options, err
}

// choose presses the one item of a pop-up that has a name.
func (r *reader) choose(choice cf.Ref, name string) error {
	return r.whileOpen(choice, func(menu node) (bool, error) {
		items := slices.DeleteFunc(r.items(menu), func(n node) bool {
			return host.Tidy(r.nameOf(n, setting{}, host.Element{})) != name || r.False(n.values[attrEnabled])
		})
		if len(items) != 1 {
			return false, fmt.Errorf("the pop-up now has %d options called %q; choose it yourself and run again", len(items), name)
		}
		err := r.press(items[0].el)
		return err == nil, err
	})
}

// whileOpen opens a pop-up with one press, never two, and leaves it closed.
// use reports whether it pressed an item, after which the menu closes by itself.
func (r *reader) whileOpen(choice cf.Ref, use func(menu node) (bool, error)) error {
	e, n, err := r.read(choice)
	app := r.app(r.screen.FrontPID())
	find := func() []node { return r.openMenus(app, r.slice(n.el, attrChildren, 1)) }
	switch {
	case err != nil:
		return err
	case e.Role != host.Choice || e.Is(host.Disabled):
		return errors.New("the pop-up cannot be opened now; choose the option yourself and run again")
	case len(find()) > 0: // its items would pass for this one's
		return errors.New("a menu is open; close it and run again")
	}
	if e.Is(host.Offscreen) {
		r.perform(n.el, actionReveal)
	}
	if r.err != nil {
		return r.err
	}
	r.c.SetTimeout(n.el, float32(openTimeout.Seconds()))
	status := r.perform(n.el, actionPress)
	r.c.SetTimeout(n.el, 0)
	if status == invalidElement || status == apiDisabled { // after any other answer it may be open
		return outcome(status)
	}
	// From here on a cancelled run must not leave the menu open.
	ctx := r.ctx
	r.ctx = context.WithoutCancel(ctx)
	var menus []node
	await := func(limit time.Duration, open bool) bool {
		for end := time.Now().Add(limit); ; time.Sleep(menuPoll) {
			r.err = nil
			if menus = find(); r.err == nil && len(menus) > 0 == open {
				return true
			} else if time.Now().After(end) {
				return false
			}
		}
	}
	if !await(callTimeout, true) {
		return errors.New("the pop-up did not open; choose the option yourself and run again")
	}
	pressed := false
	if err = ctx.Err(); err == nil {
		pressed, err = use(menus[0])
	}
	if r.err != nil {
		err = r.err
	}
	if pressed && await(callTimeout/2, false) {
		return err
	}
	r.err = nil
	for _, menu := range menus {
		r.perform(menu.el, actionCancel)
	}
	if !await(callTimeout, false) {
		return errors.Join(err, errors.New("the pop-up stays open; press Esc and run again"))
	}
	return err
}
