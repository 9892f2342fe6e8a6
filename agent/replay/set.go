package replay

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// This file sets the controls that hold no free text: dates, sliders, choices and ticks.

// fillDate types each segment in turn, so the locale's order does not matter.
func (r *run) fillDate(w host.Window, el host.Element, iso string) error {
	if el.Value != iso {
		parts, err := host.SplitDate(el.Segments, el.Format, iso)
		if err != nil {
			return unmet("a value that fits "+describeElement(el), "that %v", err)
		}
		for i, part := range parts {
			if err := r.do(w, host.Action{Verb: host.SetFocus, Ref: el.Segments[i].Ref}); err != nil {
				return err
			}
			if err := r.await(r.Timeouts.Find, func() error {
				now, err := r.Desktop.Read(r.ctx, el.Ref)
				if err == nil && (len(now.Segments) != len(parts) || !now.Segments[i].Focused) {
					return unmet("the keyboard to be in "+describeElement(el), "that it does not take the focus")
				}
				return err
			}); err != nil {
				return err
			}
			if err := r.do(w, host.Action{Verb: host.Type, Text: part}); err != nil {
				return err
			}
			if err := r.await(r.Timeouts.Find, func() error {
				now, err := r.Desktop.Read(r.ctx, el.Ref)
				number, notNumber := strconv.Atoi(part)
				if err == nil && (len(now.Segments) != len(parts) || now.Segments[i].Blank && number != 0 || notNumber == nil && now.Segments[i].Value != number) {
					return unmet(describeElement(el)+" to take "+iso, "it refuse %s", part)
				}
				return err
			}); err != nil {
				return afterActing(err)
			}
		}
	}
	return r.confirm(el.Ref, valueIs(el, iso))
}

func valueIs(el host.Element, want string) func(host.Element) error {
	return func(now host.Element) error {
		if now.Value != want {
			return unmet(describeElement(el)+" to be "+skill.Quote(want), "%s", skill.Quote(now.Value))
		}
		return nil
	}
}

// slide moves a slider by its arrow keys until it is at the number, or past it.
func (r *run) slide(w host.Window, el host.Element, text string) error {
	want, err := strconv.ParseFloat(text, 32)
	if err != nil {
		return unmet("a number for "+describeElement(el), "%s", skill.Quote(text))
	}
	if err := r.focus(w, el); err != nil {
		return err
	}
	at, _ := strconv.ParseFloat(el.Value, 32)
	key, rising := host.Key("left"), want > at
	if rising {
		key = "right"
	}
	for n := 0; n < maxSlides && at != want && rising == (want > at); n++ {
		if err := r.do(w, host.Action{Verb: host.PressKey, Key: key}); err != nil {
			return err
		}
		if err := r.await(coverWait, func() error {
			now, err := r.Desktop.Read(r.ctx, el.Ref)
			if moved, _ := strconv.ParseFloat(now.Value, 32); err == nil && moved == at {
				return unmet(describeElement(el)+" to reach "+text, "it stop at %s", now.Value)
			} else if err == nil {
				at = moved
			}
			return err
		}); err != nil {
			return afterActing(err)
		}
	}
	return r.confirm(el.Ref, valueIs(el, strconv.FormatFloat(want, 'f', -1, 32)))
}

func (r *run) choose(st *skill.Step, v view, value string) error {
	el := v.target.Element
	if el.Role != host.Choice {
		state := host.Checked
		if el.Role == host.Option {
			state = host.Selected
		}
		return r.setState(st, v, state, true, "chosen")
	}
	list := r.Desktop.Options
	if opener, ok := host.Ability[host.OptionOpener](r.Desktop); ok {
		list = opener.OpenOptions
	}
	if el.Value == value && value != "" { // a pop-up is not opened for nothing
		return r.confirm(el.Ref, valueIs(el, value))
	}
	var option host.Element
	if err := r.await(r.Timeouts.Find, func() error { // one choice may fill the next
		options, err := list(r.ctx, el.Ref)
		if err != nil {
			return err
		}
		if option, err = locate.Option(options, value); err == nil && option.Is(host.Disabled) {
			err = errors.New("disabled")
		}
		if err != nil {
			return unmet(fmt.Sprintf("the option %s in %s", skill.Quote(value), describeElement(el)), "that it is %v", err)
		}
		return nil
	}); err != nil {
		return err
	}
	if el.Value != option.Name {
		if err := r.do(v.window(), host.Action{Verb: host.Select, Ref: option.Ref}); err != nil {
			return err
		}
	}
	return r.confirm(el.Ref, valueIs(el, option.Name))
}

func (r *run) tick(st *skill.Step, v view, on bool) error {
	return r.setState(st, v, host.Checked, on, map[bool]string{true: "ticked", false: "unticked"}[on])
}

// setState presses a control only if it is not yet as wanted.
func (r *run) setState(st *skill.Step, v view, state host.State, on bool, adjective string) error {
	el := v.target.Element
	if el.Is(state) != on {
		if err := r.press(st, v, v.target); err != nil {
			return err
		}
	}
	defer r.watch.hold()() // begun again, it might be pressed twice
	return r.confirm(el.Ref, func(now host.Element) error {
		if now.Is(state) != on {
			return unmet(describeElement(el)+" to be "+adjective, "that it is not")
		}
		return nil
	})
}

// locateBoxes finds a step's set of checkboxes, which must offer every item, and returns the first to be ticked.
func (r *run) locateBoxes(st *skill.Step, q locate.Query, scene *host.Scene) (locate.Match, error) {
	boxes, err := r.wantedBoxes(st, q, scene)
	if err != nil {
		return locate.Match{}, err
	}
	first := boxes[max(0, slices.IndexFunc(boxes, func(b host.Box) bool { return b.Ticked }))].Node
	return locate.Match{Node: first, Element: scene.Describe(first)}, nil
}

// wantedBoxes returns a step's set of checkboxes, ticked as they are to be.
func (r *run) wantedBoxes(st *skill.Step, q locate.Query, scene *host.Scene) ([]host.Box, error) {
	boxes, err := locate.Boxes(scene, q)
	if err != nil {
		return nil, unmet("the checkboxes "+skill.Quote(q.Label), "that they are %v", err)
	}
	var texts []string
	var options []host.Element
	for i, box := range boxes {
		boxes[i].Ticked, texts = false, append(texts, box.Text)
		options = append(options, host.Element{Ref: host.Ref(strconv.Itoa(i)), Role: host.Option, Name: box.Text})
	}
	for _, item := range skill.Items(st.Value.Expand(r.known), texts) {
		option, err := locate.Option(options, item)
		if err != nil {
			return nil, unmet("the checkbox "+skill.Quote(item), "that it is %v", err)
		}
		i, _ := strconv.Atoi(string(option.Ref))
		boxes[i].Ticked = true
	}
	return boxes, nil
}

// tickAll leaves ticked just the boxes that a step's list names.
func (r *run) tickAll(st *skill.Step, v view) error {
	boxes, err := r.wantedBoxes(st, r.query(st, st.Target), v.scene)
	for _, box := range boxes {
		v.target = locate.Match{Node: box.Node, Element: v.scene.Nodes[box.Node].Element}
		if v.target.Element.Label = box.Text; err == nil {
			err = r.tick(st, v, box.Ticked)
		}
	}
	return err
}
