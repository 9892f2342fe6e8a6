package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const maxTyped = 20_000 // bytes

type clickArgs struct {
	which
	Right  bool `json:"right,omitempty" jsonschema:"use the right button, in an app that is not a browser"`
	Double bool `json:"double,omitempty"`
}

func (d *Desk) click(ctx context.Context, args clickArgs) (tools.Action, error) {
	scene, node, err := d.find(ctx, args.which)
	if err != nil {
		return tools.Action{}, err
	}
	el := scene.Describe(node)
	m := move{scene: scene, node: node, step: skill.Step{Do: skill.Press, Commits: true}, deed: perceive.Deed{Kind: perceive.Click}, title: "Click " + named(scene, node), risk: pressRisk(scene, node)}
	switch {
	case args.Right && inBrowser(scene):
		return tools.Action{}, errors.New("a right click would open the browser's own menu, and only its page is yours")
	case args.Right:
		m.step.Button, m.title = host.Right, "Right-click "+named(scene, node)
	case args.Double:
		m.step.Count, m.title = 2, "Double-click "+named(scene, node)
	case el.Role == host.Checkbox || el.Role == host.Radio:
		return d.setting(scene, node, strconv.FormatBool(el.Role == host.Radio || !el.Is(host.Checked)))
	case el.Role == host.Choice:
		return tools.Action{}, errors.New("set a choice with desktop_type, giving the option's text")
	case el.Role == host.MenuItem && strings.HasPrefix(strings.ToLower(el.Label), "paste"):
		return tools.Action{}, allowKey(scene, host.Paste)
	}
	m.deed.Button, m.deed.Count = m.step.Button, m.step.Count
	return d.action(m), nil
}

type typeArgs struct {
	which
	Text string `json:"text" jsonschema:"the whole new value: text, an option's text, true or false, a number, or a date as 2027-03-31 and a time as 14:30"`
}

func (d *Desk) set(ctx context.Context, args typeArgs) (tools.Action, error) {
	scene, node, err := d.find(ctx, args.which)
	if err != nil {
		return tools.Action{}, err
	}
	return d.setting(scene, node, args.Text)
}

func (d *Desk) setting(scene *host.Scene, node int, text string) (tools.Action, error) {
	el := scene.Describe(node)
	m := move{scene: scene, node: node, step: skill.Step{Do: skill.Fill, Value: skill.Literal(text)}, deed: perceive.Deed{Kind: perceive.Set},
		title: fmt.Sprintf("Set %s to %s", named(scene, node), strconv.Quote(cut(text, 80)))}
	switch {
	case el.Role == host.Password:
		return tools.Action{}, errPassword
	case !el.Role.HoldsValue():
		return tools.Action{}, fmt.Errorf("a %s holds no value; use desktop_click", el.Role)
	case len(text) > maxTyped:
		return tools.Action{}, fmt.Errorf("at most %d bytes can be typed", maxTyped)
	case strings.Contains(text, hidden) || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' || r >= '\uFDD0' && r <= '\uFDEF' }):
		return tools.Action{}, errors.New("that text has a control character, or " + hidden + " in place of something withheld; ask the person to enter it")
	case el.Role == host.Choice:
		m.step.Do = skill.Choose
	case el.Role == host.Checkbox || el.Role == host.Radio:
		on, err := strconv.ParseBool(text)
		if on = on || el.Role == host.Radio && strings.EqualFold(text, el.Label); !on && (err != nil || el.Role == host.Radio) {
			return tools.Action{}, errors.New("give true or false for a checkbox, and true for the radio button that is to be chosen")
		}
		m.step.Do, m.step.Value = skill.Tick, skill.Literal(strconv.FormatBool(on))
		m.title = map[bool]string{true: "Tick ", false: "Untick "}[on] + named(scene, node)
	case utf8.RuneCountInString(text) > 80 || d.mask(m.title) != m.title: // the title does not show it whole
		m.details = strings.Split(text, "\n")
	}
	return d.action(m), nil
}

type keyArgs struct {
	Key string `json:"key" jsonschema:"such as return, escape, down or mod+s; mod is Command on a Mac and Control elsewhere"`
	which
}

func (d *Desk) key(ctx context.Context, args keyArgs) (tools.Action, error) {
	key := host.Key(strings.NewReplacer("cmd+", "mod+", "command+", "mod+", "control+", "ctrl+", "option+", "alt+", "enter", "return", "escape", "escape", "esc", "escape").
		Replace(strings.ToLower(args.Key))).Local()
	if err := key.Validate(); err != nil {
		return tools.Action{}, err
	}
	var scene *host.Scene
	var err error
	node := -1
	if args.which != (which{}) {
		scene, node, err = d.find(ctx, args.which)
	} else if scene, err = d.current(ctx, ""); err == nil && presses(key) {
		// A window that is behind the approval does not say where its keyboard is.
		if node = scene.Focus(); node < 0 || !scene.Nodes[node].Role.IsControl() || !reachable(scene, node) {
			node = scene.Find(d.typedIn)
		}
	}
	if err != nil {
		return tools.Action{}, err
	}
	m := move{scene: scene, node: node, step: skill.Step{Do: skill.Key, Key: key}, deed: perceive.Deed{Kind: perceive.Key, Key: key}, title: "Press " + key.Pretty()}
	if m.risk = cmp.Or(m.step.Risk(nil), keyRisk(scene, node, key)); node >= 0 {
		m.title, err = m.title+" in "+named(scene, node), allowKeyIn(scene, node, key)
	} else {
		m.check = func(ctx context.Context, now *host.Scene) error { return d.checkFocus(ctx, now, key) }
	}
	return d.action(m), cmp.Or(allowKey(scene, key), err)
}

// presses reports whether what a key does depends on the control that has the keyboard.
func presses(key host.Key) bool {
	_, name := key.Split()
	return name == "return" || name == "space"
}

// allowKeyIn returns an error if a key may not go to a node.
func allowKeyIn(scene *host.Scene, node int, key host.Key) error {
	mods, name := key.Split()
	writes := mods&^host.Shift == 0 && (utf8.RuneCountInString(name) == 1 || name == "space" || name == "backspace" || name == "delete")
	switch role := scene.Nodes[node].Role; {
	case !reachable(scene, node) && (key != host.Escape || !inBrowser(scene)):
		return errors.New("the keyboard is in a terminal or in the browser's own controls, which are not yours; name the element that the key is for")
	case role == host.Password && name != "return" && name != "tab" && name != "escape":
		return errPassword
	case role.IsText() && writes:
		return errors.New("that key would edit a field; give the field's whole text to desktop_type")
	}
	return nil
}

// checkFocus returns an error if a key that names no element would reach one that it may not.
func (d *Desk) checkFocus(ctx context.Context, scene *host.Scene, key host.Key) (err error) {
	if !scene.Window.Active {
		return nil // it is asked again once the window is in front
	}
	if inBrowser(scene) {
		if scene, err = d.host.Scene(ctx, scene.Window, host.Scope{}); err != nil {
			return err
		}
	}
	for i, n := range scene.Nodes {
		if !n.Is(host.Focused) || !n.Role.IsControl() && n.Role != host.Terminal {
			continue
		}
		if err := allowKeyIn(scene, i, key); err != nil {
			return err
		} else if presses(key) {
			return fmt.Errorf("the keyboard is in %s; name the element that the key is for", named(scene, i))
		}
	}
	if focus := scene.Focus(); inBrowser(scene) && key != host.Escape && !scene.Prompting() && (focus < 0 || !scene.Nodes[focus].Is(host.Web)) {
		return errors.New("the keyboard is not in the page; name the element that the key is for")
	}
	return nil
}

// named says which element a node is, for a person.
func named(scene *host.Scene, node int) string {
	el := scene.Describe(node)
	text := skill.Quote(el.Label)
	if el.Label == "" {
		text = strings.TrimSpace("the unlabelled " + string(el.Role) + " " + skill.Plain(cmp.Or(el.Kind(), el.ID)))
	}
	if row := identify(scene, node).row; row != "" {
		text += " in the row " + skill.Quote(row)
	}
	return text
}

// wordedRisk says whether words tell of deleting, paying or sending, as a step's label may.
func wordedRisk(words string) string {
	return (&skill.Step{Do: skill.Press, Target: &skill.Target{Label: skill.Literal(words)}}).Risk(nil)
}

// pressRisk judges a press by its label or its icon and, in a dialog, by what it agrees to.
func pressRisk(scene *host.Scene, node int) string {
	n, label := scene.Nodes[node], scene.Label(node)
	words := label
	if len([]rune(label)) < 2 {
		words = n.Kind() + " " + n.ID
	}
	declines := slices.Contains([]string{"cancel", "no", "close", "not now", "keep"}, strings.ToLower(label))
	if dialog := scene.Enclosing(node, host.Dialog); n.Role == host.PushButton && !declines && (dialog >= 0 || scene.Window.Dialog) {
		for _, l := range scene.LinesIn(max(dialog, 0)) {
			if !scene.Nodes[scene.Control(l.Node)].Role.IsControl() && len(scene.LinesIn(max(dialog, 0))) < 10 {
				words += " " + l.Text
			}
		}
	}
	return wordedRisk(words)
}

// keyRisk judges a key by the button that it may press: the one that has the keyboard, or one that sends the field's form.
func keyRisk(scene *host.Scene, node int, key host.Key) (risk string) {
	switch {
	case !presses(key):
		return ""
	case node >= 0 && !scene.Nodes[node].Role.HoldsValue():
		return pressRisk(scene, node)
	}
	for i, n := range scene.Nodes {
		if n.Role == host.PushButton && reachable(scene, i) && risk == "" && (n.Is(host.Default) || node < 0 && scene.Prompting() || slices.Contains(scene.FormOf(i), node)) {
			risk = pressRisk(scene, i)
		}
	}
	return risk
}
