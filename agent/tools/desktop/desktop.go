// Package desktop lets the agent look at windows and act in them.
//
// Each action is one step of replay on the very element that was approved. What
// was done is kept as a timeline, from which a skill can be learned as from a demonstration.
package desktop

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// Options say whose desktop it is.
type Options struct {
	// Connect returns the desktop. It is called when that is first needed.
	Connect func() (host.Host, error)
	// Hold is called before each action, with its title, and returns once the desktop is the agent's.
	Hold func(ctx context.Context, title string) error
	// Done is told of each action that was carried out.
	Done func()
	// Job is what each action's job is made from. Its Skill needs only a name.
	Job replay.Job
	// Rules are the privacy rules.
	Rules []string
	// Pictures allows screenshots.
	Pictures bool
}

// Desk is one turn's use of a desktop. Its methods are safe for concurrent use.
type Desk struct {
	opts Options

	mu      sync.Mutex // held through each look and action; guards the rest
	host    host.Host  // nil until it is needed
	rules   *perceive.Rules
	diary   *perceive.Diary
	private map[uint64]bool // of each browser window that has been met
	window  uint64          // last looked at or acted in
	typedIn host.Ref        // by the last action
	// named has what each number, from 1, stood for when it was shown. No number ever stands for another thing.
	named     []identity
	numbers   map[identity]int
	unsure    map[host.Ref]string // the actions that failed after something of them was sent
	takenOver bool
}

// New returns a Desk, which costs nothing until one of its tools is called.
func New(opts Options) *Desk { return &Desk{opts: opts} }

// Tools returns the desktop's tools.
func (d *Desk) Tools() []tools.Tool {
	return []tools.Tool{
		tools.New("desktop_look", "List the person's windows, and outline one: its text, and its numbered elements with their values and states. "+
			"Look before you act. If a skill does the task, run that instead.", guarded(d, d.look)),
		tools.New("desktop_click", "Click a button, link, tab, menu or row. The result says what followed, and outlines the window again.", guarded(d, d.click)),
		tools.New("desktop_type", "Set a text field, choice, date, slider, checkbox or radio button, and read it back. It replaces the whole value, "+
			"and presses no Return. It cannot fill a password field.", guarded(d, d.set)),
		tools.New("desktop_key", "Press one key or shortcut. To enter text use desktop_type, and to go to a page desktop_open.", guarded(d, d.key)),
		tools.New("desktop_open", "Open an http or https page in a new tab, start an app, or bring a window forward. Give one of url, app and window.", guarded(d, d.open)),
		tools.New("desktop_screenshot", "Take a picture of a window, for what desktop_look cannot tell. Secrets and drawings are blanked.", guarded(d, d.screenshot)),
	}
}

// guarded gives both halves of a call the Desk to themselves, and masks all that they say.
func guarded[A any](d *Desk, prepare func(context.Context, A) (tools.Action, error)) func(context.Context, A) (tools.Action, error) {
	return func(ctx context.Context, args A) (tools.Action, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if err := d.connect(); err != nil {
			return tools.Action{}, err
		}
		action, err := prepare(ctx, args)
		do := action.Do
		action.Do = func(ctx context.Context, ask tools.Asker) (tools.Result, error) {
			d.mu.Lock()
			defer d.mu.Unlock()
			result, err := do(ctx, ask)
			return result, d.maskError(err)
		}
		return action, d.maskError(err)
	}
}

func (d *Desk) connect() error {
	if d.host != nil {
		return nil
	}
	d.rules = &perceive.Rules{}
	if err := d.rules.Set(d.opts.Rules); err != nil {
		return err
	}
	desk, err := d.opts.Connect()
	if err == nil {
		d.host, d.diary = desk, perceive.NewDiary(d.rules)
		d.private, d.numbers, d.unsure = map[uint64]bool{}, map[identity]int{}, map[host.Ref]string{}
	}
	return err
}

const hidden = "•••"

// mask withholds card numbers and the like from text that was on the screen.
func (d *Desk) mask(text string) string {
	return strings.ReplaceAll(d.diary.Mask(text), perceive.Redacted, hidden)
}

func (d *Desk) maskError(err error) error {
	if err == nil || d.mask(err.Error()) == err.Error() {
		return err
	}
	return errors.New(d.mask(err.Error()))
}
